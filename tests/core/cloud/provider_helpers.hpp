#pragma once

#include <memory>
#include <string>
#include <utility>

#include "placement/cloud_provider.hpp"
#include "tests/support/catch.hpp"

namespace placement::contract {

template <typename T>
T Must(Result<T> result) {
  REQUIRE(result.status().ToString() == "ok");
  return *std::move(result);
}

// Null if it is not listed.
inline std::shared_ptr<NodeGroup> FindGroup(CloudProvider& provider, const std::string& id) {
  REQUIRE(provider.Refresh().ok());
  for (const std::shared_ptr<NodeGroup>& group : Must(provider.NodeGroups())) {
    if (group->Id() == id) return group;
  }
  return nullptr;
}

}  // namespace placement::contract
