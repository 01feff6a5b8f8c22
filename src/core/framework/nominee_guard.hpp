#pragma once

#include "src/core/framework/pod_plan.hpp"

namespace placement {

// The first pass of the two-pass filter, as a filter that follows the plugins, which are the
// second: on a node with nominees of the pod's priority or higher, the pod must fit with them there
// too. REQUIRES: the plan's state has a NomineeContext.
[[nodiscard]] const Stage<NodeFilter>& NomineeGuard();

struct NomineeContext {
  const PodPlan* plan = nullptr;
  std::string own_key;  // The workload's own nominees are not in its way.
};

}  // namespace placement
