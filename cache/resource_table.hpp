#pragma once

#include <array>
#include <boost/container/small_vector.hpp>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "cache/cow.hpp"
#include "placement/model/quantity.hpp"
#include "placement/plugin/columns.hpp"
#include "placement/plugin/replica.hpp"

namespace placement::detail {

using Amounts = std::vector<PodClass::Amount>;

[[nodiscard]] Amounts InternAmounts(const ResourceList& list, const Interner& interner);

// A column of one block, which takes no memory until a value is not 0.
class StoredColumn {
 public:
  [[nodiscard]] bool stored() const { return static_cast<bool>(values_); }
  [[nodiscard]] Column view() const { return stored() ? Column(*values_) : Column(kZeros); }

  // Returns the new value. Throws std::overflow_error if there is none.
  std::int64_t Add(std::size_t row, std::int64_t delta);
  // Adds sign * value modulo 2^64, which can always be undone.
  void AddWrapping(std::size_t row, std::int64_t value, int sign);

 private:
  using Values = std::array<std::int64_t, kBlockRows>;
  static constexpr Values kZeros{};

  Cow<Values> values_;
};

// The resource columns of one block. Each is shared by itself, since a pod changes few of them.
class ResourceTable {
 public:
  [[nodiscard]] ResourceColumns Find(SymbolId resource) const;

  template <typename Visit>
  void ForEachResource(const Visit& visit) const {
    for (const Entry& entry : entries_) visit(SymbolId(entry.resource));
  }

  // Adds to what the row has, and so to what is free.
  void Provide(const Symbol& resource, std::size_t row, std::int64_t amount);
  // Takes from what is free. Negative amounts give back.
  void Use(const Symbol& resource, std::size_t row, std::int64_t amount, std::int64_t padding = 0);

 private:
  struct Entry {
    Symbol resource;
    StoredColumn allocatable, free, padding;
    int bits = 0;  // Only ever grows, which is safe: both widths of a loop give one answer.

    void Add(StoredColumn& column, std::size_t row, std::int64_t delta);
  };
  Entry& EntryFor(const Symbol& resource);

  boost::container::small_vector<Entry, 4> entries_;
};

}  // namespace placement::detail
