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

}  // namespace placement
