#pragma once

#include <span>
#include <string>
#include <vector>

#include "cache/fleet_data.hpp"

namespace placement::detail {

struct Spot {
  Slot cluster = 0;
  Slot node = 0;
  const Replica* replica = nullptr;
};

// Replaces the workload's nomination by one replica of `request` on each spot. None only clears.
void Nominate(FleetData& fleet, const ObjectRef& workload, const Cow<Request>& request,
              std::span<const Spot> spots);

// Where the workload with this key is nominated, without the replicas.
[[nodiscard]] std::vector<Spot> NominatedSpots(const FleetData& fleet, const std::string& key);

// Whether pods of a lower priority are terminating on any of the spots.
[[nodiscard]] bool VictimsAreLeaving(const FleetData& fleet, std::span<const Spot> spots,
                                     std::int32_t priority);

}  // namespace placement::detail
