#pragma once

#include "src/core/engine/attempt.hpp"

namespace placement {

// Returns whether the repairer has an answer once node groups have added all that they can and pods
// of lower priority have gone. The attempt's trials then hold the new nodes and the victims.
[[nodiscard]] bool RaiseCapsByPreemption(Attempt& attempt);

// What the cluster would take with both remedies. REQUIRES: it has real nodes.
[[nodiscard]] PreemptionExplanation ExplainPreemption(const Attempt& attempt,
                                                      const Candidate& cluster);

}  // namespace placement
