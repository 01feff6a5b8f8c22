#pragma once

#include <span>
#include <string>

#include "src/core/analysis/evacuation.hpp"

// From a decision in a scenario to what the user reads of it.
namespace placement::whatif {

// What a scenario has done to one workload, apart from deciding it.
struct Circumstances {
  const Pipeline& pipeline;
  FleetView fleet;
  std::span<const std::string> lost;  // Clusters, in name order.
  Totals before;
  const Evacuation* evacuation = nullptr;  // Null if it had no pod on a lost node.
};

// request.previous has the replicas that survive.
[[nodiscard]] BindingOutcome OutcomeOf(const Request& request, Decision decision,
                                       const Circumstances& given);

// The decision of a workload that no other cluster is asked to take: it has what survives, and
// fails if `evacuation` has lost pods for good.
[[nodiscard]] Decision DecideInPlace(const Request& request, const Snapshot& fleet,
                                     const Evacuation& evacuation);

}  // namespace placement::whatif
