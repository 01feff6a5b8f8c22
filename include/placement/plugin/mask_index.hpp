#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "placement/model/pod.hpp"
#include "placement/plugin/row_mask.hpp"
#include "placement/plugin/symbol.hpp"

namespace placement {

// For each distinct Entry in a block, the rows that have it. An Entry has a `key`, which it is
// found by. Entries are visited in an arbitrary order.
template <typename Entry>
class MaskIndex {
 public:
  using Key = decltype(Entry::key);

  [[nodiscard]] bool empty() const { return size_ == 0; }

  [[nodiscard]] RowMask Rows(const Entry& entry) const {
    const std::span<const Item> items = ItemsOf(entry.key);
    const auto found = std::ranges::lower_bound(items, entry, {}, &Item::entry);
    return found != items.end() && found->entry == entry ? found->rows : RowMask();
  }

  // Calls visit(entry, rows) for every entry.
  template <typename Visit>
  void ForEach(const Visit& visit) const {
    for (const Run& run : runs_) {
      for (const Item& item : ItemsOf(run)) visit(item.entry, item.rows);
    }
  }

  // Calls visit(entry, rows) for the entries with this key.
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
    if (2 * keys_ >= runs_.size() || 4 * abandoned_ > items_.size()) Rebuild();
    Run& run = runs_[PlaceOf(entry.key)];
    const std::span<const Item> sorted = ItemsOf(run);
    const auto before = std::ranges::lower_bound(sorted, entry, {}, &Item::entry) - sorted.begin();
    if (before < run.count && sorted.begin()[before].entry == entry) {
      const auto item = items_.begin() + run.first + before;
      item->rows.Set(row, has);
      if (!item->rows.empty()) return;
      std::shift_left(item, items_.begin() + run.first + run.count--, 1);
      --size_;
    } else if (has) {
      if (run.count == run.capacity) Widen(entry.key, run);
      const auto item = items_.begin() + run.first + before;
      std::shift_right(item, items_.begin() + run.first + ++run.count, 1);
      *item = {entry, RowMask::Of(row)};
      ++size_;
    }
  }

 private:
  struct Item {
    Entry entry;
    RowMask rows;
  };
  // Where the items of one key lie, in order. Each run has spare room, so that adding to it moves
  // no other key's items.
  struct Run {
    Key key{};
    std::uint32_t first = 0, count = 0;
    std::uint32_t capacity = 0;  // A capacity of 0 marks an unused place.
  };

  // The key's place in `runs_`, or the unused one that it would get.
  [[nodiscard]] std::size_t PlaceOf(Key key) const {
    std::uint64_t hash = 0;
    if constexpr (std::is_integral_v<Key>) {
      hash = static_cast<std::uint64_t>(key);
    } else {
      hash = key.hash();
    }
    for (std::size_t at = hash * 0x9E3779B97F4A7C15U >> 40U;; ++at) {
      at &= runs_.size() - 1;
      if (runs_[at].key == key || runs_[at].capacity == 0) return at;
    }
  }

  [[nodiscard]] std::span<const Item> ItemsOf(const Run& run) const {
    return std::span(items_).subspan(run.first, run.count);
  }
  [[nodiscard]] std::span<const Item> ItemsOf(Key key) const {
    return empty() ? std::span<const Item>() : ItemsOf(runs_[PlaceOf(key)]);
  }

  // Moves the run to the end of `items_`, with twice the room.
  void Widen(Key key, Run& run) {
    const Run old = run;
    if (old.capacity == 0) ++keys_;
    abandoned_ += old.capacity;
    run = {key, static_cast<std::uint32_t>(items_.size()), old.count, std::max(2 * old.count, 1U)};
    items_.resize(items_.size() + run.capacity);
    std::ranges::copy(ItemsOf(old), items_.begin() + run.first);
  }

  // Drops the keys that have no items, and the room that runs have left behind.
  void Rebuild() {
    const MaskIndex old = std::exchange(*this, {});
    const auto is_used = [](const Run& run) { return run.count > 0; };
    keys_ = static_cast<std::size_t>(std::ranges::count_if(old.runs_, is_used));
    size_ = old.size_;
    runs_.resize(std::bit_ceil(3 * keys_ + 2));
    items_.reserve(old.items_.size() - old.abandoned_);
    for (Run run : old.runs_) {
      if (!is_used(run)) continue;
      const auto first = old.items_.begin() + run.first;
      run.first = static_cast<std::uint32_t>(items_.size());
      items_.insert(items_.end(), first, first + run.capacity);
      runs_[PlaceOf(run.key)] = run;
    }
  }

  std::vector<Run> runs_;  // A hash table with open addressing, at most half full.
  std::vector<Item> items_;
  std::size_t size_ = 0;       // Items that are in a run.
  std::size_t keys_ = 0;       // Runs.
  std::size_t abandoned_ = 0;  // Items that no run has room in.
};

// The entries by which blocks index their rows' labels, taints, images and host ports.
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
