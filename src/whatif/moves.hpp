#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "placement/whatif.hpp"

namespace placement::whatif {

using Totals = std::vector<ClusterReplicas>;

// The totals after `count` of the moves from `present` to `target`, which narrow the widest gaps
// first. REQUIRES: both have the same sum, and are at least `count` moves apart.
[[nodiscard]] Totals PartOfTheWay(const Totals& present, const Totals& target, std::int64_t count);

[[nodiscard]] std::int64_t SumOf(std::span<const ClusterReplicas> totals);

// Null if the cluster is not among them.
[[nodiscard]] const ClusterReplicas* FindTotal(std::span<const ClusterReplicas> totals,
                                               std::string_view cluster);
[[nodiscard]] std::int32_t ReplicasOn(std::span<const ClusterReplicas> totals,
                                      std::string_view cluster);

}  // namespace placement::whatif
