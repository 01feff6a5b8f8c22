#include "common/normalize.hpp"

#include <algorithm>
#include <cstdlib>

#include "placement/detail/vectorize.hpp"

namespace placement {
namespace {

// Exact, because the half outweighs any rounding.
template <typename Real>
inline void ScaleAs(const ScoreRange& range, std::int64_t offset, int sign, std::int64_t divisor,
                    const RowMask& rows, RowValues& scores) {
  const Real base = static_cast<Real>(offset) * kMaxScore + Real{0.5};
  const auto step = static_cast<Real>(sign * kMaxScore);
  const Real inverse = 1 / static_cast<Real>(divisor);
  MapScores(range, rows, scores, [&](std::int32_t raw) {
    return static_cast<std::int32_t>((base + step * static_cast<Real>(raw)) * inverse);
  });
}

}  // namespace

PLACEMENT_VECTORIZED void ScaleScores(const ScoreRange& range, std::int64_t offset, int sign,
                                      std::int64_t divisor, const RowMask& rows,
                                      RowValues& scores) {
  if (range.least > range.most) return scores.fill(0);
  // Below this, two hundred times a value is under 2^21, which leaves a float room for the half.
  constexpr std::int64_t kExactInFloats = 1 << 13;
  const std::int64_t largest =
      std::max({std::abs(offset), divisor, -std::int64_t{range.least}, std::int64_t{range.most}});
  if (largest < kExactInFloats) return ScaleAs<float>(range, offset, sign, divisor, rows, scores);
  ScaleAs<double>(range, offset, sign, divisor, rows, scores);
}

}  // namespace placement
