#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "placement/decision.hpp"

// Pieces that the reports share.
namespace placement::io {

// "a, b and 7 more".
template <typename T, typename Name>
std::string Shorten(const std::vector<T>& items, std::size_t most, const Name& name) {
  std::string text;
  for (std::size_t i = 0; i < std::min(items.size(), most); ++i) {
    text.append(i == 0 ? "" : ", ").append(name(items[i]));
  }
  return items.size() > most ? text + " and " + std::to_string(items.size() - most) + " more"
                             : text;
}

// With two decimals, or up to four if it has them.
[[nodiscard]] std::string DescribePrice(double price);
[[nodiscard]] std::string DescribeScaleUp(const ScaleUp& plan);
// "policy (affinity group)"
[[nodiscard]] std::string DescribePolicy(const Decision& decision);

// "a 2, b 1", by name. What is not counted in replicas, or has none, shows only its clusters.
[[nodiscard]] std::string DescribeShares(std::span<const ClusterDecision> clusters);
// "gets b 4; still 2 replicas short; leaves c". `previous` are the clusters that the workload
// was in, without those that are lost. REQUIRES: the decision has a partial placement.
[[nodiscard]] std::string DescribePartial(const Decision& decision,
                                          std::span<const ClusterReplicas> previous);
// A line for each warning, and for the first few checks that were not made.
[[nodiscard]] std::vector<std::string> RemarksOf(const Decision& decision);

// The clusters of Decision::placement(), or none.
[[nodiscard]] std::span<const ClusterDecision> PlacementOf(const Decision& decision);
// Whether it failed, and has a partial placement that leaves it in some cluster.
[[nodiscard]] bool IsPlacedInPart(const Decision& decision);
// A suspended binding was not tried, so reports do not count it among those that do not fit.
[[nodiscard]] bool IsSuspended(const Decision& decision);

}  // namespace placement::io
