#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <boost/container/small_vector.hpp>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "placement/detail/vectorize.hpp"
#include "placement/model/quantity.hpp"
#include "placement/plugin/columns.hpp"
#include "placement/plugin/cow.hpp"
#include "placement/plugin/replica.hpp"

namespace placement::detail {

using Amounts = std::vector<PodClass::Amount>;

[[nodiscard]] Amounts InternAmounts(const ResourceList& list, const Interner& interner);

// What a RoughColumn holds for the value.
inline float Rough(std::int64_t value) {
  const auto whole = static_cast<std::uint64_t>(NotNegative(value));
  const int cut = std::max(0, 64 - std::countl_zero(whole) - kRoughBits);
  return static_cast<float>(static_cast<std::int64_t>(whole >> cut << cut));
}

// As in a small cluster, and often in a large one's last block.
inline bool InFirstHalf(const RowMask& rows) { return (rows.word(2) | rows.word(3)) == 0; }

// A derived column of one block, which takes no memory until a value is not 0.
class StoredColumn {
 public:
  [[nodiscard]] bool stored() const { return static_cast<bool>(values_); }
  // REQUIRES: stored().
  [[nodiscard]] Column view() const { return *values_; }

  // Adds sign * value modulo 2^64, which can always be undone.
  void AddWrapping(std::size_t row, std::int64_t value, int sign);

 private:
  Cow<std::array<std::int64_t, kBlockRows>> values_;
};

// The resource columns of one block. Each is shared by itself, since a pod changes few of them.
class ResourceTable {
 public:
  // Valid until the table changes.
  [[nodiscard]] const ResourceColumns& Find(SymbolId resource) const {
    for (const Entry& entry : entries_) {
      if (entry.resource == resource) return entry.view;
    }
    return kAbsent;
  }

  template <typename Visit>
  void ForEachResource(const Visit& visit) const {
    for (const Entry& entry : entries_) visit(SymbolId(entry.resource));
  }

  // Both throw std::overflow_error if a sum does not fit.
  // Adds to what the row has, and so to what is free.
  void Provide(const Symbol& resource, std::size_t row, std::int64_t amount);
  // Takes from what is free. Negative amounts give back.
  void Use(const Symbol& resource, std::size_t row, std::int64_t amount, std::int64_t padding = 0);

 private:
  struct Values {
    alignas(32) std::array<float, kBlockRows> floats;
    std::array<std::int64_t, kBlockRows> exact;
  };
  static constexpr Values kZeros{};
  static constexpr ResourceColumns kAbsent{.rough = {kZeros.floats, kZeros.floats, kZeros.floats},
                                           .allocatable = kZeros.exact,
                                           .free = kZeros.exact,
                                           .padding = kZeros.exact};

  struct Entry {
    Symbol resource;
    // It points into the columns below, which a copy shares. Its bits only ever grow, which is
    // safe: both widths of a loop give one answer.
    ResourceColumns view = kAbsent;
    Cow<Values> allocatable, free, padding;  // Each is empty until a value is not 0.
    int nonzero = 0;                         // How many values of the three are not 0.
    std::uint8_t changes = 0;  // Counts round, and at 0 the view's least and most are narrowed.

    Values& Add(Cow<Values>& column, Column& exact, RoughColumn& rough, std::size_t row,
                std::int64_t delta);
    void AddFree(std::size_t row, std::int64_t delta);
  };
  Entry& EntryFor(const Symbol& resource);
  void DropIfUnused(const Entry& entry);

  boost::container::small_vector<Entry, 4> entries_;
};

}  // namespace placement::detail
