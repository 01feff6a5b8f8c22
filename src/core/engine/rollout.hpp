#pragma once

#include <optional>
#include "placement/decision.hpp"
#include "src/core/engine/evaluation.hpp"

namespace placement {

// Plays the rolling update in each cluster of the decision where the workload's pods change, and
// returns the failure of the first in which it sticks. `given` is the fleet with the old pods, and
// `request` lists all of them under `previous`.
[[nodiscard]] std::optional<Failure> FindBlockedRollout(const Evaluation& eval,
                                                        const Snapshot& given,
                                                        const Request& request,
                                                        const Decision& decision);

}  // namespace placement
