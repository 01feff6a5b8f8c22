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

// An approximate copy of a column as floats, which take half the memory and let one instruction
// work on twice the rows. A negative value becomes 0, and the others are rounded down to their
// kRoughBits most significant bits.
using RoughColumn = std::span<const float, kBlockRows>;
inline constexpr int kRoughBits = 22;

// One resource of a block, in the units of Demand. All 0 where no row has it.
struct ResourceColumns {
  // Approximate copies of the columns below, for fast loops.
  struct Rough {
    RoughColumn free, padding;
    RoughColumn percent_of_unit;  // 100 / allocatable, to the nearest float; 0 where there is none.
    // Bounds on the free amount of every row in `provided`. They need not be tight.
    float least_free = std::numeric_limits<float>::max();
    float most_free = 0;
  };

  int bits = 0;  // No value of the exact columns reaches 2^bits in magnitude.
  Rough rough;
  RowMask provided;  // The rows that have some allocatable.
  Column allocatable;
  Column free;  // Negative on an overcommitted node.
  // For nodes only: the sum of PodClass::cpu_padding or memory_padding over the node's pods.
  Column padding;
};

// Those of `rows` whose value is at least `least`.
[[nodiscard]] RowMask AtLeast(Column values, std::int64_t least, const RowMask& rows);
// Those of `rows` that have at least `amount` free. It is quicker than AtLeast.
// REQUIRES: amount > 0.
[[nodiscard]] RowMask HavingFree(const ResourceColumns& resource, std::int64_t amount,
                                 const RowMask& rows);

}  // namespace placement
