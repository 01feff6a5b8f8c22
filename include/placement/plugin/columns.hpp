#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "placement/plugin/row_mask.hpp"

// Resource columns, and the vectorised loops over them that most plugins need. Each loop passes
// over the 64-row words that `rows` leaves empty; what it writes outside `rows` is unspecified.
namespace placement {

// One resource of a block, in the units of Demand. All 0 where no row has it.
struct ResourceColumns {
  Column allocatable;
  Column free;     // Negative on an overcommitted node.
  Column padding;  // Nodes only: the sum of PodClass' padding.
  int bits = 0;    // No value in the three reaches 2^bits in magnitude.
};

// Those of `rows` whose value is at least `least`.
[[nodiscard]] RowMask AtLeast(Column values, std::int64_t least, const RowMask& rows);

// Lowers each count to floor(free / amount), or to 0. REQUIRES: amount > 0.
void LowerToFit(const ResourceColumns& resource, std::int64_t amount, const RowMask& rows,
                RowValues& counts);

[[nodiscard]] std::int64_t SumOf(const RowValues& values, const RowMask& rows);

// Exact below 2^51 in magnitude. Unlike a cast, it is vectorised without AVX-512.
inline double SmallToDouble(std::int64_t value) {
  constexpr double kBias = 0x1.8p52;
  return std::bit_cast<double>(static_cast<std::uint64_t>(value) +
                               std::bit_cast<std::uint64_t>(kBias)) -
         kBias;
}

// max(value, 0) without a comparison, which compilers turn into a branch around whatever follows
// and then vectorise badly.
template <std::signed_integral Number>
constexpr Number NotNegative(Number value) {
  return value & ~(value >> std::numeric_limits<Number>::digits);
}

// Calls visit(row) for every row of each non-empty word, in loops that a compiler can vectorise.
// A lone row is visited alone, since that is what placing the next replica asks for.
template <typename Visit>
inline void ForEachLane(const RowMask& rows, const Visit& visit) {
  for (std::size_t word = 0; word < RowMask::kWords; ++word) {
    const std::uint64_t bits = rows.word(word);
    const std::size_t first = word * RowMask::kWordRows;
    if (bits == 0) continue;
    if ((bits & (bits - 1)) == 0) {
      visit(first + static_cast<std::size_t>(std::countr_zero(bits)));
      continue;
    }
    for (std::size_t lane = 0; lane < RowMask::kWordRows; ++lane) visit(first + lane);
  }
}

// Calls visit(row, in_rows) for all rows, for loops that reduce: in_rows has all bits set or none.
template <typename Visit>
inline void ForEachMaskedLane(const RowMask& rows, const Visit& visit) {
  constexpr std::size_t kLanes = 32;
  static constexpr auto kBits = [] {
    std::array<std::uint32_t, kLanes> bits{};
    for (std::size_t lane = 0; lane < kLanes; ++lane) bits[lane] = std::uint32_t{1} << lane;
    return bits;
  }();
  std::array<std::int32_t, kBlockRows> in_rows;  // NOLINT(*-member-init)
  for (std::size_t half = 0; half < kBlockRows / kLanes; ++half) {
    const auto bits = static_cast<std::uint32_t>(rows.word(half / 2) >> (half % 2 * kLanes));
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      in_rows[half * kLanes + lane] = (bits & kBits[lane]) != 0 ? -1 : 0;
    }
  }
  for (std::size_t row = 0; row < kBlockRows; ++row) visit(row, in_rows[row]);
}

}  // namespace placement
