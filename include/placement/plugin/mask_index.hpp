#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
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
  using Key = decltype(Entry::key);

  [[nodiscard]] bool empty() const { return items_.empty(); }

  [[nodiscard]] RowMask Rows(const Entry& entry) const {
    const std::span<const Item> items = ItemsOf(entry.key);
    const auto found = std::ranges::lower_bound(items, entry, {}, &Item::entry);
    return found != items.end() && found->entry == entry ? found->rows : RowMask();
  }

  // Calls visit(entry, rows) for every entry.
  template <typename Visit>
  void ForEach(const Visit& visit) const {
    for (const Item& item : items_) visit(item.entry, item.rows);
  }

  // The same, for the entries with one key.
  template <typename Visit>
  void ForEach(Key key, const Visit& visit) const {
    for (const Item& item : ItemsOf(key)) visit(item.entry, item.rows);
  }

  [[nodiscard]] RowMask RowsWithKey(Key key) const {
    RowMask all;
    ForEach(key, [&](const Entry&, const RowMask& rows) { all |= rows; });
    return all;
  }

  // Records whether `row` has `entry`. The index does not keep the entry's symbols alive.
  void Set(const Entry& entry, std::size_t row, bool has) {
    auto run = std::ranges::lower_bound(runs_, entry.key, {}, &Run::key);
    if (run == runs_.end() || run->key != entry.key) {
      if (!has) return;
      const auto first =
          run == runs_.end() ? static_cast<std::uint32_t>(items_.size()) : run->first;
      run = runs_.insert(run, {entry.key, first, 0});
    }
    const auto end = items_.begin() + run->first + run->count;
    const auto item = std::ranges::lower_bound(end - run->count, end, entry, {}, &Item::entry);
    if (item != end && item->entry == entry) {
      item->rows.Set(row, has);
      if (!item->rows.empty()) return;
      items_.erase(item);
      for (auto later = run + 1; later != runs_.end(); ++later) --later->first;
      if (--run->count == 0) runs_.erase(run);
    } else if (has) {
      items_.insert(item, {entry, RowMask::Of(row)});
      for (auto later = run + 1; later != runs_.end(); ++later) ++later->first;
      ++run->count;
    }
  }

 private:
  struct Item {
    Entry entry;
    RowMask rows;
  };
  // The items of one key. Most of a block's labels are host names, which a search so passes over.
  struct Run {
    Key key;
    std::uint32_t first = 0, count = 0;
  };

  [[nodiscard]] std::span<const Item> ItemsOf(Key key) const {
    const auto run = std::ranges::lower_bound(runs_, key, {}, &Run::key);
    if (run == runs_.end() || run->key != key) return {};
    return std::span(items_).subspan(run->first, run->count);
  }

  std::vector<Run> runs_;
  std::vector<Item> items_;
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
