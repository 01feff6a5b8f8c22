#pragma once

#include <string>
#include <string_view>

#include "cache/fleet_data.hpp"

// Pods that wait for a node. A cache only lists them. Before deciding, the engine seats them on the
// nodes of a fork (src/core/engine/pending.hpp), and it unseats them before a fork is published.
namespace placement::detail {

// The key of ClusterData::pending.
[[nodiscard]] std::string PendingKey(std::string_view namespace_name, std::string_view name);

// Adds the pod to the cluster's pending pods, in place of any of its name.
void PutPending(FleetData& fleet, Slot cluster, const Pod& pod);

// An unknown pod changes nothing.
void RemovePending(FleetData& fleet, Slot cluster, std::string_view namespace_name,
                   std::string_view name);

// Takes the cluster's pending pods off its nodes, so that the next decision seats them anew.
void Unseat(FleetData& fleet, Slot cluster);
void UnseatAll(FleetData& fleet);

// Only takes them off, for a copy of the cluster that is not part of a fleet.
void RemoveSeats(ClusterData& cluster, const Interner& interner);

}  // namespace placement::detail
