#pragma once

#include <cstdint>

#include "placement/plugin/node_plugin.hpp"

namespace placement {

// Sets each score to 100 * (offset + sign * score) / divisor, rounded down.
// A score of kUnscored becomes 0. REQUIRES: that is within 0..100 all over `range`.
void ScaleScores(const ScoreRange& range, std::int64_t offset, int sign, std::int64_t divisor,
                 const RowMask& rows, RowValues& scores);

}  // namespace placement
