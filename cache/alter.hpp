#pragma once

#include <cstdint>

#include "cache/fleet_data.hpp"

// Changes to a fork that no cache will publish, and that therefore need no FleetWriter.
namespace placement::detail {

// Removes the cluster, with all that is held in it.
void DropCluster(FleetData& fleet, Slot cluster);

// Takes `count` running replicas out of the cluster's summary, models and quotas, but not off its
// nodes. Nothing falls below unused.
void GiveBack(FleetData& fleet, Slot cluster, const Replica& replica, std::int32_t count);

}  // namespace placement::detail
