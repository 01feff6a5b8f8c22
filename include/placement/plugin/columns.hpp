#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>

#include "placement/plugin/row_mask.hpp"

// Resource columns, and the vectorised loops over them that most plugins need. Each loop passes
// over the 64-row words that `rows` leaves empty; what it writes outside `rows` is unspecified.
namespace placement {

// A column as floats, which are half the bytes to read and twice the rows to an instruction. A
// negative value is 0 there, and the others are cut down to their first kRoughBits bits.
using RoughColumn = std::span<const float, kBlockRows>;
inline constexpr int kRoughBits = 22;

// One resource of a block, in the units of Demand. All 0 where no row has it.
struct ResourceColumns {
  struct Rough {
    RoughColumn free, padding;
    RoughColumn percent_of_unit;  // 100 / allocatable, to the nearest float; 0 where there is none.
    // What each provided row has free lies between these, which may be wider apart than need be.
    float least_free = std::numeric_limits<float>::max();
    float most_free = 0;
  };

  int bits = 0;  // No value of the exact columns reaches 2^bits in magnitude.
  Rough rough;
  RowMask provided;  // The rows that have some allocatable.
  Column allocatable;
  Column free;     // Negative on an overcommitted node.
  Column padding;  // Nodes only: the sum of PodClass' padding.
};

// Those of `rows` whose value is at least `least`.
[[nodiscard]] RowMask AtLeast(Column values, std::int64_t least, const RowMask& rows);
// The same for resource.free, and quicker. REQUIRES: amount > 0.
[[nodiscard]] RowMask HavingFree(const ResourceColumns& resource, std::int64_t amount,
                                 const RowMask& rows);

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

// Joins `start` and value_of(row, in_rows) of the first kRows rows, in any order, in a loop that a
// compiler can vectorise. in_rows has all bits set or none.
template <std::size_t kRows = kBlockRows, typename ValueOf, typename Join>
inline std::int32_t FoldLanes(const RowMask& rows, std::int32_t start, const ValueOf& value_of,
                              const Join& join) {
  constexpr std::size_t kLanes = 32;
  static constexpr auto kBits = [] {
    std::array<std::uint32_t, kLanes> bits{};
    for (std::size_t lane = 0; lane < kLanes; ++lane) bits[lane] = std::uint32_t{1} << lane;
    return bits;
  }();
  // One flat loop over the lanes of every half word: compilers rearrange nested ones badly.
  return [&]<std::size_t... kHalf>(std::index_sequence<kHalf...>) {
    const std::array halves{
        static_cast<std::uint32_t>(rows.word(kHalf / 2) >> (kHalf % 2 * kLanes))...};
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const std::uint32_t bit = kBits[lane];
      ((start =
            join(start, value_of(kHalf * kLanes + lane, (halves[kHalf] & bit) == bit ? -1 : 0))),
       ...);
    }
    return start;
  }(std::make_index_sequence<kRows / kLanes>());
}

}  // namespace placement
