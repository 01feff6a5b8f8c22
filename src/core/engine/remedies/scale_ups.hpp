#pragma once

#include "placement/decision.hpp"
#include "src/core/engine/attempt.hpp"

namespace placement {

// Lists the nodes that the cluster's groups must add, and what its replicas cost.
void ReportScaleUps(const Attempt& attempt, const Candidate& candidate, ClusterDecision& cluster);

// Orders the candidates for a division by price. Returns whether any has one.
bool PreferCheapest(const Evaluation& eval, std::span<Candidate> candidates);

}  // namespace placement
