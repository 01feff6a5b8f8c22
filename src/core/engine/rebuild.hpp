#pragma once

#include "cache/fleet_data.hpp"
#include "placement/snapshot.hpp"
#include "src/core/framework/pipeline.hpp"

namespace placement {

// Holds the binding's replicas that the fork does not show yet: those without a pod or, where pods
// cannot be told, those that a member does not report, or all of a cluster that it is not applied
// on. They go on nodes as far as they fit. Returns whether it holds any. Throws if a plugin does.
bool HoldWhatIsMissing(const Pipeline& pipeline, Fork& fork, const Request& binding);

}  // namespace placement
