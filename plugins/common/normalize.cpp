#include "common/normalize.hpp"

#include "placement/plugin/node_plugin.hpp"
#include "placement/plugin/vectorize.hpp"

namespace placement {

// Exact for the same reason as LowerToFit: the half outweighs any rounding.
PLACEMENT_VECTORIZED void ScaleScores(std::int64_t offset, int sign, std::int64_t divisor,
                                      const RowMask& rows, RowValues& scores) {
  const double base = static_cast<double>(offset) * kMaxScore + 0.5;
  const double step = sign * kMaxScore;
  const double inverse = 1.0 / static_cast<double>(divisor);
  ForEachLane(rows, [&](std::size_t row) {
    double scaled = (base + step * scores[row]) * inverse;
    scaled = scaled > 0.0 ? scaled : 0.0;
    scaled = scaled < double{kMaxScore} ? scaled : double{kMaxScore};
    scores[row] =
        static_cast<std::int32_t>(scaled) & -static_cast<std::int32_t>(scores[row] != kUnscored);
  });
}

}  // namespace placement
