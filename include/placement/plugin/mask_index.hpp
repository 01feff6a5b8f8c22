#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "placement/model/pod.hpp"
#include "placement/plugin/row_mask.hpp"
#include "placement/plugin/symbol.hpp"

namespace placement {

// For each distinct Entry in a block, the rows that have it. An Entry has a `key`, which it sorts
// by first. Entries are visited in an arbitrary order.
template <typename Entry>
class MaskIndex {
 public:
  [[nodiscard]] bool empty() const { return entries_.empty(); }

  [[nodiscard]] RowMask Rows(const Entry& entry) const {
    const std::size_t position = PositionOf(entry);
    return Holds(position, entry) ? rows_[position] : RowMask();
  }

  // Calls visit(entry, rows) for every entry.
  template <typename Visit>
  void ForEach(const Visit& visit) const {
    for (std::size_t i = 0; i < entries_.size(); ++i) visit(entries_[i], rows_[i]);
  }

  // The same, for the entries with one key.
  template <typename Key, typename Visit>
  void ForEach(const Key& key, const Visit& visit) const {
    const auto first = std::partition_point(entries_.begin(), entries_.end(),
                                            [&](const Entry& entry) { return entry.key < key; });
    for (auto i = static_cast<std::size_t>(first - entries_.begin());
         i < entries_.size() && entries_[i].key == key; ++i) {
      visit(entries_[i], rows_[i]);
    }
  }

  template <typename Key>
  [[nodiscard]] RowMask RowsWithKey(const Key& key) const {
    RowMask all;
    ForEach(key, [&](const Entry&, const RowMask& rows) { all |= rows; });
    return all;
  }

  // Records whether `row` has `entry`. The index does not keep the entry's symbols alive.
  void Set(const Entry& entry, std::size_t row, bool has) {
    const std::size_t position = PositionOf(entry);
    const auto offset = static_cast<std::ptrdiff_t>(position);
    if (Holds(position, entry)) {
      rows_[position].Set(row, has);
      if (!rows_[position].empty()) return;
      entries_.erase(entries_.begin() + offset);
      rows_.erase(rows_.begin() + offset);
    } else if (has) {
      entries_.insert(entries_.begin() + offset, entry);
      rows_.insert(rows_.begin() + offset, RowMask::Of(row));
    }
  }

 private:
  [[nodiscard]] std::size_t PositionOf(const Entry& entry) const {
    return static_cast<std::size_t>(std::lower_bound(entries_.begin(), entries_.end(), entry) -
                                    entries_.begin());
  }
  [[nodiscard]] bool Holds(std::size_t position, const Entry& entry) const {
    return position < entries_.size() && entries_[position] == entry;
  }

  std::vector<Entry> entries_;
  std::vector<RowMask> rows_;
};

struct LabelEntry {
  SymbolId key, value;
  auto operator<=>(const LabelEntry&) const = default;
};

struct TaintEntry {
  SymbolId key, value;
  TaintEffect effect = TaintEffect::kNoSchedule;
  auto operator<=>(const TaintEntry&) const = default;
};

struct ImageEntry {
  SymbolId key;  // The image's name.
  std::int64_t size_bytes = 0;
  auto operator<=>(const ImageEntry&) const = default;
};

struct PortEntry {
  std::int32_t key = 0;  // The host port.
  Protocol protocol = Protocol::kTcp;
  SymbolId address;  // None for every address.
  auto operator<=>(const PortEntry&) const = default;
};

using LabelIndex = MaskIndex<LabelEntry>;

}  // namespace placement
