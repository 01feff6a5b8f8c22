#include "placement/plugin/columns.hpp"

#include <algorithm>

#include "placement/plugin/vectorize.hpp"

namespace placement {
namespace {

constexpr auto kRowBits = [] {
  std::array<std::uint64_t, RowMask::kWordRows> bits{};
  for (std::size_t row = 0; row < bits.size(); ++row) bits[row] = std::uint64_t{1} << row;
  return bits;
}();

// Dividing through doubles is ten times faster than in integers. The half keeps the quotient at
// least 1 / (2 * amount) from a whole number, which below 2^50 is more than rounding can move it.
constexpr int kExactDivisionBits = 50;

// REQUIRES: every quotient fits in 32 bits. Clamping doubles would cost more than all the rest.
PLACEMENT_VECTORIZED void LowerThroughDoubles(const std::int64_t* __restrict free, double amount,
                                              const RowMask& rows,
                                              std::int32_t* __restrict counts) {
  const double inverse = 1.0 / amount;
  ForEachLane(rows, [&](std::size_t row) {
    const auto fits = static_cast<std::int32_t>((SmallToDouble(free[row]) + 0.5) * inverse);
    counts[row] = std::min(counts[row], NotNegative(fits));
  });
}

// For pod slots.
PLACEMENT_VECTORIZED void LowerToSmall(const std::int64_t* __restrict free, const RowMask& rows,
                                       std::int32_t* __restrict counts) {
  ForEachLane(rows, [&](std::size_t row) {
    counts[row] = std::min(counts[row], NotNegative(static_cast<std::int32_t>(free[row])));
  });
}

}  // namespace

PLACEMENT_VECTORIZED RowMask AtLeast(Column values, std::int64_t least, const RowMask& rows) {
  RowMask kept;
  for (std::size_t word = 0; word < RowMask::kWords; ++word) {
    if (rows.word(word) == 0) continue;
    const std::int64_t* lanes = values.data() + word * RowMask::kWordRows;
    std::uint64_t below = 0;
    for (std::size_t lane = 0; lane < RowMask::kWordRows; ++lane) {
      below |= kRowBits[lane] & -static_cast<std::uint64_t>(lanes[lane] < least);
    }
    kept.word(word) = rows.word(word) & ~below;
  }
  return kept;
}

void LowerToFit(const ResourceColumns& resource, std::int64_t amount, const RowMask& rows,
                RowValues& counts) {
  if (amount == 1 && resource.bits < 32) {
    LowerToSmall(resource.free.data(), rows, counts.data());
  } else if (resource.bits <= kExactDivisionBits &&
             (std::int64_t{1} << resource.bits) / INT32_MAX < amount) {
    LowerThroughDoubles(resource.free.data(), static_cast<double>(amount), rows, counts.data());
  } else {
    rows.ForEach([&](std::size_t row) {
      counts[row] = static_cast<std::int32_t>(
          std::clamp<std::int64_t>(resource.free[row] / amount, 0, counts[row]));
    });
  }
}

PLACEMENT_VECTORIZED std::int64_t SumOf(const RowValues& values, const RowMask& rows) {
  // In halves, so that the lanes stay 32 bits wide.
  std::int32_t low = 0;
  std::int32_t high = 0;
  ForEachMaskedLane(rows, [&](std::size_t row, std::int32_t in_rows) {
    const std::int32_t value = values[row] & in_rows;
    low += value & 0xFFFF;
    high += value >> 16;
  });
  return std::int64_t{high} * 0x10000 + low;
}

}  // namespace placement
