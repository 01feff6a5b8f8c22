#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "placement/model/request.hpp"

namespace placement::testing {

struct PlainCluster {
  std::string name;
  std::string region;
  std::int64_t room = 0;
};

// Karmada's selection and division by their definitions: every set of regions is listed, and
// replicas are given one at a time. The answer is written as Shares() writes it.
//
// REQUIRES: a valid request of at least one replica, with no affinities and no components, whose
// static weights each name one cluster; at most 20 regions.
std::string ReferenceShares(const std::vector<PlainCluster>& clusters, const Request& request);

}  // namespace placement::testing
