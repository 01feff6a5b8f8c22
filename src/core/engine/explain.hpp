#pragma once

#include <cstddef>

#include "placement/decision.hpp"
#include "src/core/engine/attempt.hpp"

// What is worked out only on request, after an attempt has run.
namespace placement {

[[nodiscard]] Explanation Explain(const Attempt& attempt);

// Lists the best `top` clusters, and nodes of each chosen cluster, that the decision does not use.
void AddAlternatives(const Attempt& attempt, std::size_t top, Decision& decision);

// Adds what each candidate would take with new nodes and, if the attempt `preempts`, with victims.
// `explanation` must be of an attempt on the same group.
void ExplainRemedies(const Attempt& attempt, bool preempts, Explanation& explanation);

}  // namespace placement
