#include "placement/plugin/columns.hpp"

#include "cache/columns/resource_table.hpp"
#include "placement/detail/vectorize.hpp"

namespace placement {
namespace {

// Builds each word of the mask in pieces as wide as a value, so that no lane has to be widened.
template <typename Bits, typename Value>
inline RowMask RowsReaching(const Value* values, Value least, const RowMask& rows) {
  constexpr std::size_t kLanes = 8 * sizeof(Bits);
  static constexpr auto kBits = [] {
    std::array<Bits, kLanes> bits{};
    for (std::size_t lane = 0; lane < kLanes; ++lane) bits[lane] = Bits{1} << lane;
    return bits;
  }();
  RowMask kept;
  for (std::size_t word = 0; word < RowMask::kWords; ++word) {
    if (rows.word(word) == 0) continue;
    std::uint64_t below = 0;
    for (std::size_t first = 0; first < RowMask::kWordRows; first += kLanes) {
      const Value* lanes = values + word * RowMask::kWordRows + first;
      Bits piece = 0;
      for (std::size_t lane = 0; lane < kLanes; ++lane)
        piece |= kBits[lane] & -static_cast<Bits>(lanes[lane] < least);
      below |= std::uint64_t{piece} << first;
    }
    kept.word(word) = rows.word(word) & ~below;
  }
  return kept;
}

PLACEMENT_VECTORIZED RowMask RoughlyAtLeast(RoughColumn values, float least, const RowMask& rows) {
  return RowsReaching<std::uint32_t>(values.data(), least, rows);
}

}  // namespace

PLACEMENT_VECTORIZED RowMask AtLeast(Column values, std::int64_t least, const RowMask& rows) {
  return RowsReaching<std::uint64_t>(values.data(), least, rows);
}

RowMask HavingFree(const ResourceColumns& resource, std::int64_t amount, const RowMask& rows) {
  // Cutting keeps order, so a value cannot be cut to below an amount that is not cut itself.
  const float rough = detail::Rough(amount);
  if (static_cast<std::int64_t>(rough) != amount) return AtLeast(resource.free, amount, rows);
  return resource.rough.least_free >= rough ? rows & resource.provided
                                            : RoughlyAtLeast(resource.rough.free, rough, rows);
}

}  // namespace placement
