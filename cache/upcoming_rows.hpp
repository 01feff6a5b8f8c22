#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "placement/plugin/cow.hpp"
#include "placement/plugin/row_mask.hpp"

namespace placement::detail {

// A node group's upcoming nodes, the oldest first. Each request of a burst may add one on a fork of
// its own, so copies share all but the last few.
class UpcomingRows {
 public:
  struct Row {
    Slot slot = 0;
    std::int32_t serial = 0;  // The number in the node's name.
  };

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] Row operator[](std::size_t index) const { return rows_[index]; }
  [[nodiscard]] Row back() const { return rows_[size_ - 1]; }

  // The node's position, unless that is before `first`. The newest are looked at first.
  [[nodiscard]] std::optional<std::size_t> Find(Slot node, std::size_t first = 0) const {
    for (std::size_t index = size_; index-- > first;) {
      if (rows_[index].slot == node) return index;
    }
    return std::nullopt;
  }

  template <typename Visit>
  void ForEachSlot(const Visit& visit) const {
    for (std::size_t index = 0; index < size_; ++index) visit(rows_[index].slot);
  }

  void Append(Row row) { rows_.Write(size_++) = row; }
  void Erase(std::size_t index) {
    for (--size_; index < size_; ++index) rows_.Write(index) = (*this)[index + 1];
  }

 private:
  CowVector<Row, 256> rows_;  // It never shrinks, so it may be longer than `size_`.
  std::size_t size_ = 0;
};

}  // namespace placement::detail
