#pragma once

// Helpers for the built-in plugins' vector loops. Like all of this folder, they are not installed.

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>
#include <utility>

#include "placement/plugin/columns.hpp"

#if defined(__SANITIZE_THREAD__)
#define PLACEMENT_DETAIL_TSAN 1
#elif defined(__has_feature)
#define PLACEMENT_DETAIL_TSAN __has_feature(thread_sanitizer)
#else
#define PLACEMENT_DETAIL_TSAN 0
#endif

// Marks a free function of plain loops to be compiled for AVX-512, for AVX2 and for neither; the
// loader picks one. Such a function must not throw. ThreadSanitizer cannot start a program that has
// them. Define the macro as empty to build the portable code alone.
#ifndef PLACEMENT_VECTORIZED
#if defined(__x86_64__) && defined(__linux__) && !defined(__clang__) && !PLACEMENT_DETAIL_TSAN
#define PLACEMENT_VECTORIZED \
  __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), flatten))
#else
#define PLACEMENT_VECTORIZED
#endif
#endif

namespace placement {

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
