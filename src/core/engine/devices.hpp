#pragma once

#include <span>

#include "cache/fleet_data.hpp"
#include "placement/decision.hpp"

namespace placement {

// Whether a decision lists devices for such a replica.
[[nodiscard]] bool TakesDevices(const Replica& replica);

// Sets the `devices` of the cluster's nodes to what its `additions` will be given when they take
// their room in `fleet`. Additions to other clusters are passed over.
void ListDevices(const detail::FleetData& fleet, std::span<const detail::Addition> additions,
                 ClusterDecision& cluster);

}  // namespace placement
