#pragma once

#include <cstdint>

#include "placement/plugin/row_mask.hpp"

namespace placement {

// Sets each score to 100 * (offset + sign * score) / divisor, rounded down and held within 0..100.
// A score of kUnscored becomes 0. REQUIRES: divisor > 0.
void ScaleScores(std::int64_t offset, int sign, std::int64_t divisor, const RowMask& rows,
                 RowValues& scores);

}  // namespace placement
