#include "common/normalize.hpp"

#include "placement/plugin/vectorize.hpp"

namespace placement {

// Exact for the same reason as LowerToFit: the half outweighs any rounding.
PLACEMENT_VECTORIZED void ScaleScores(const ScoreRange& range, std::int64_t offset, int sign,
                                      std::int64_t divisor, const RowMask& rows,
                                      RowValues& scores) {
  if (range.least > range.most) return scores.fill(0);
  const double base = static_cast<double>(offset) * kMaxScore + 0.5;
  const double step = sign * kMaxScore;
  const double inverse = 1.0 / static_cast<double>(divisor);
  const std::int32_t least = range.least;
  const std::int32_t most = range.most;
  ForEachLane(rows, [&](std::size_t row) {
    const std::int32_t raw = std::min(std::max(scores[row], least), most);
    const std::int32_t scored = -static_cast<std::int32_t>(scores[row] != kUnscored);
    scores[row] = static_cast<std::int32_t>((base + step * raw) * inverse) & scored;
  });
}

}  // namespace placement
