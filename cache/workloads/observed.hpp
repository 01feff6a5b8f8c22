#pragma once

#include <vector>

#include "cache/fleet_data.hpp"

// The workloads that members run without a binding, as in a fleet that Argo CD or Flux fills.
namespace placement::detail {

// See ObserveWorkloads in placement/whatif.hpp.
[[nodiscard]] std::vector<Request> ObserveAll(const FleetData& fleet);

// If members run the manifest's workload already, sets its `previous` and `placed_as` and returns
// true. Without a policy, it is `observed` too.
bool ContinueFromMembers(const FleetData& fleet, Request& manifest);

}  // namespace placement::detail
