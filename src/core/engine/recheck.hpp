#pragma once

#include <vector>
#include "cache/room/hold.hpp"
#include "src/core/engine/evaluation.hpp"

namespace placement {

// Both functions check an earlier decision against a later fleet, and on success list the room that
// it takes in `additions`. Neither scans or scores a node, or asks an extender.

// For a decision of the engine's own, while the cache's write lock is held: whether what it adds
// still passes the filters, fits and keeps the placement's rules. No other nodes are looked for.
[[nodiscard]] bool StillFits(Evaluation& eval, const Decision& decision,
                             std::vector<detail::Addition>& additions);

// For a decision from anywhere: whether it fits, and the repairer would accept it as a proposal.
// A decision with victims or new nodes is never right enough to keep, since a better one may exist.
[[nodiscard]] bool IsStillRight(Evaluation& eval, const Decision& decision,
                                std::vector<detail::Addition>& additions);

}  // namespace placement
