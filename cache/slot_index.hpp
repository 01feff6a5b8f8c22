#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "placement/plugin/row_mask.hpp"

namespace placement::detail {

// Finds a node's slot by the hash of a name: its own, or that of a pod on it. There are millions
// of names and the rows have them already, so this keeps none, and the caller compares.
class SlotIndex {
 public:
  [[nodiscard]] bool empty() const { return size_ == 0; }

  // A slot that was added under the hash and passes `test`.
  template <typename Test>
  [[nodiscard]] std::optional<Slot> Find(std::size_t hash, const Test& test) const {
    if (empty()) return std::nullopt;
    const std::uint32_t tag = TagOf(hash);
    for (std::size_t at = HomeOf(tag); entries_[at].tag != 0; at = After(at)) {
      if (entries_[at].tag == tag && test(entries_[at].slot)) return entries_[at].slot;
    }
    return std::nullopt;
  }

  void Add(std::size_t hash, Slot slot) {
    if (4 * ++size_ > 3 * entries_.size()) {
      std::vector<Entry> wider(std::max<std::size_t>(2 * entries_.size(), 8));
      for (const Entry& old : std::exchange(entries_, std::move(wider))) {
        if (old.tag != 0) Insert(old);
      }
    }
    Insert({TagOf(hash), slot});
  }

  // REQUIRES: it was added.
  void Remove(std::size_t hash, Slot slot) {
    const Entry gone{TagOf(hash), slot};
    std::size_t at = HomeOf(gone.tag);
    while (entries_[at] != gone) at = After(at);
    entries_[at] = {};
    --size_;
    // A search stops at a gap, so the entries behind it find their places anew.
    for (at = After(at); entries_[at].tag != 0; at = After(at))
      Insert(std::exchange(entries_[at], {}));
  }

 private:
  struct Entry {
    std::uint32_t tag = 0;  // It is 0 where the entry is unused.
    Slot slot = 0;

    bool operator==(const Entry&) const = default;
  };

  static std::uint32_t TagOf(std::size_t hash) {
    return static_cast<std::uint32_t>(hash) | 1U << 31U;
  }
  [[nodiscard]] std::size_t HomeOf(std::size_t tag) const { return tag & (entries_.size() - 1); }
  [[nodiscard]] std::size_t After(std::size_t at) const { return HomeOf(at + 1); }

  void Insert(const Entry& entry) {
    std::size_t at = HomeOf(entry.tag);
    while (entries_[at].tag != 0) at = After(at);
    entries_[at] = entry;
  }

  std::vector<Entry> entries_;  // A power of two of them, with open addressing.
  std::size_t size_ = 0;
};

}  // namespace placement::detail
