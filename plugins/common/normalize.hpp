#pragma once

#include <cstdint>

#include "placement/detail/vectorize.hpp"
#include "placement/plugin/node_plugin.hpp"

namespace placement {

// Sets each score to scale(score), or to 0 outside `range`. It chooses by masks, because compilers
// do not vectorise a branch here.
template <typename Scale>
inline void MapScores(const ScoreRange& range, const RowMask& rows, RowValues& scores,
                      const Scale& scale) {
  const auto least = static_cast<std::uint32_t>(range.least);
  const std::uint32_t width = static_cast<std::uint32_t>(range.most) - least;
  ForEachLane(rows, [&](std::size_t row) {
    const std::uint32_t above = static_cast<std::uint32_t>(scores[row]) - least;
    const std::uint32_t within = -static_cast<std::uint32_t>(above <= width);
    scores[row] = scale(static_cast<std::int32_t>(least + (above & within))) &
                  static_cast<std::int32_t>(within);
  });
}

// Sets each score to 100 * (offset + sign * score) / divisor, rounded down.
// A score of kUnscored becomes 0. REQUIRES: that is within 0..100 all over `range`.
void ScaleScores(const ScoreRange& range, std::int64_t offset, int sign, std::int64_t divisor,
                 const RowMask& rows, RowValues& scores);

}  // namespace placement
