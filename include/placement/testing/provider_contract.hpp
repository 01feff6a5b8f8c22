#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "placement/cloud_provider.hpp"

namespace placement::testing {

// A provider in the state that the contract's checks start from.
struct ProviderUnderTest {
  std::shared_ptr<CloudProvider> provider;
  // The id of one of its groups. That group has a minimum of 1, a maximum of 5, a target size of 2
  // and two running nodes.
  std::string group;
  // Returns once every node that was ordered has started, and every deleted one is gone.
  std::function<void()> settle;
};

// Checks what every CloudProvider must do, and returns a sentence for each rule that this one
// breaks. An optional operation must either work or answer kNotImplemented. The checks resize
// groups and delete nodes, so `make` is called anew for each rule. It needs no test framework:
//
//   CHECK(CheckProviderContract(MakeMyProvider) == std::vector<std::string>());
[[nodiscard]] std::vector<std::string> CheckProviderContract(
    const std::function<ProviderUnderTest()>& make);

}  // namespace placement::testing
