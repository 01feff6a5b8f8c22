#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "cache/cluster_data.hpp"
#include "src/core/engine/remedies/expanders.hpp"
#include "src/core/framework/pod_plan.hpp"

namespace placement {

// A group whose new nodes would take a replica.
struct Offer {
  std::size_t group = 0;
  std::int64_t per_node = 0;  // At most: rules between nodes may allow fewer.
  bool coupled = false;       // There are such rules.
  std::optional<std::int32_t> priority;
};

// Tries a fresh node of each group that can grow, on a fork and under the real filters.
[[nodiscard]] std::vector<Offer> OffersOf(const PodPlan& plan, const detail::ClusterData& cluster,
                                          const Expanders& expanders, bool with_new_groups);

// The nodes that `wanted` replicas need, but no more than `headroom`. REQUIRES: both are positive.
[[nodiscard]] Option OptionOf(const detail::ClusterData& cluster, const Offer& offer,
                              const Replica& replica, std::int64_t wanted, std::int64_t headroom);

// Of the groups that are like the chosen one and have headroom, the smallest.
[[nodiscard]] std::size_t SmallestLike(const Offer& chosen, std::span<const Offer> offers,
                                       const detail::ClusterData& cluster,
                                       const GrowthOptions& options);

}  // namespace placement
