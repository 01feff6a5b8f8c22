#pragma once

#include <cstdint>

#include "cache/fleet_data.hpp"

// Changes to a fork that no cache will publish, and that therefore need no FleetWriter.
namespace placement::detail {

// Removes the cluster, with all that is held in it.
void DropCluster(FleetData& fleet, Slot cluster);

// The node takes no pod any more. It keeps its labels, as a Node object that is unreachable or
// drained does, so topology spread still counts its domain. REQUIRES: it has no residents.
void DisableNode(ClusterData& cluster, Slot node, const Interner& interner);
[[nodiscard]] inline bool IsDisabled(const NodeRecord& node) {
  return node.unschedulable && node.allocatable.empty();
}

// Takes `count` running replicas out of the cluster's summary, models and quotas, but not off its
// nodes. Nothing falls below unused.
void GiveBack(FleetData& fleet, Slot cluster, const Replica& replica, std::int32_t count);

}  // namespace placement::detail
