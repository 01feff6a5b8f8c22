#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "placement/plugin/cow.hpp"
#include "placement/plugin/cow_map.hpp"

namespace placement::detail {

// Small values in no order, which may repeat. A bag is one array until it is large, and then splits
// into parts by hash. Copies share those parts, so a write copies a few kilobytes at most.
template <typename T, typename Hash = std::hash<T>>
class CowBag {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }

  void Add(const T& item) {
    const auto is_full = [](const CowBag& bag) { return bag.items_.size() == kPartSize; };
    CowBag* bag = this;
    for (std::size_t depth = 0;; bag = &bag->PartFor(item, depth++)) {
      ++bag->size_;
      if (is_full(*bag) && depth < kMaxDepth) bag->Split(depth);
      if (bag->parts_.empty()) break;
    }
    bag->items_.push_back(item);
  }

  // REQUIRES: the bag has it.
  void Remove(const T& item) {
    CowBag* bag = this;
    for (std::size_t depth = 0; --bag->size_, !bag->parts_.empty(); ++depth)
      bag = &bag->PartFor(item, depth);
    // What came last tends to leave first.
    std::vector<T>& items = bag->items_;
    *std::find(items.rbegin(), items.rend(), item) = items.back();
    items.pop_back();
  }

  // Calls visit(items) for each part that is not empty.
  template <typename Visit>
  void ForEachPart(const Visit& visit) const {
    if (!items_.empty()) visit(std::span<const T>(items_));
    for (const Cow<CowBag>& part : parts_) {
      if (part) part->ForEachPart(visit);
    }
  }

  template <typename Visit>
  void ForEach(const Visit& visit) const {
    ForEachPart([&](std::span<const T> items) { std::ranges::for_each(items, visit); });
  }

 private:
  static constexpr std::size_t kPartSize = 1024;
  static constexpr std::size_t kBranchBits = 4;
  static constexpr std::size_t kBranches = std::size_t{1} << kBranchBits;
  static constexpr std::size_t kMaxDepth = 4;  // Equal items cannot be split apart.

  CowBag& PartFor(const T& item, std::size_t depth) {
    return parts_[(HashCombine(0, Hash{}(item)) >> (depth * kBranchBits)) % kBranches].Write();
  }

  void Split(std::size_t depth) {
    parts_.resize(kBranches);
    for (const T& item : std::exchange(items_, {})) {
      CowBag& part = PartFor(item, depth);
      part.items_.push_back(item);
      ++part.size_;
    }
  }

  std::size_t size_ = 0;
  std::vector<T> items_;  // Empty once it has parts.
  std::vector<Cow<CowBag>> parts_;
};

}  // namespace placement::detail
