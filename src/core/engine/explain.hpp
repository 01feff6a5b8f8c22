#pragma once

#include <cstddef>

#include "placement/decision.hpp"
#include "src/core/engine/attempt.hpp"

// What is worked out only on request, after an attempt has run.
namespace placement {

[[nodiscard]] Explanation Explain(const Attempt& attempt);

// Lists the best `top` clusters, and nodes of each chosen cluster, that the decision does not use.
void AddAlternatives(const Attempt& attempt, std::size_t top, Decision& decision);

}  // namespace placement
