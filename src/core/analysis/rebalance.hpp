#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/core/analysis/replay.hpp"

namespace placement::whatif {

// Moves bindings toward where a fresh decision would put them, the most useful first, and each at
// most once in the replay. `bindings` are of replay.now(). Returns notes on what it
// left undone.
std::vector<std::string> Rebalance(Replay& replay, std::span<const Request* const> bindings,
                                   std::optional<std::int64_t> max_moves);

}  // namespace placement::whatif
