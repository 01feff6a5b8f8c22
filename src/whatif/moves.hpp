#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "placement/whatif.hpp"

namespace placement::whatif {

[[nodiscard]] std::int64_t SumOf(std::span<const ClusterReplicas> totals);

// Null if the cluster is not among them.
[[nodiscard]] const ClusterReplicas* FindTotal(std::span<const ClusterReplicas> totals,
                                               std::string_view cluster);
[[nodiscard]] std::int32_t ReplicasOn(std::span<const ClusterReplicas> totals,
                                      std::string_view cluster);

}  // namespace placement::whatif
