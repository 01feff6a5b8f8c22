#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "placement/snapshot.hpp"
#include "src/core/framework/pipeline.hpp"

namespace placement::whatif {

[[nodiscard]] bool Matches(const ClusterMatcher& matcher, const FleetView& fleet, Slot cluster);

// The request's group of that name, or its first; null if it has no ordered groups.
[[nodiscard]] const AffinityGroup* GroupNamed(const Request& request, std::string_view name);

// What would be wrong with going from request.previous to `totals`, within the group of that name:
// a sentence for each filter, rule or room that it breaks. Replicas are not tried on nodes.
[[nodiscard]] std::vector<std::string> FaultsOf(const Pipeline& pipeline, const Snapshot& snapshot,
                                                const Request& request,
                                                std::span<const ClusterReplicas> totals,
                                                std::string_view group);

}  // namespace placement::whatif
