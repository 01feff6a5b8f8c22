#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "repair/problem.hpp"

namespace placement::repair {

// A set of a problem's items that each get at least one replica, with the groups that it covers.
class Coverage {
 public:
  explicit Coverage(const Problem& problem)
      : problem_(&problem),
        has_(problem.items.size()),
        uses_(problem.caps.size()),
        loads_(problem.caps.size()),
        covered_(problem.rules.size()) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool has(std::uint32_t item) const { return has_[item] != 0; }
  [[nodiscard]] bool covers(std::uint32_t group) const { return uses_[group] > 0; }
  [[nodiscard]] std::size_t covered(std::size_t rule) const { return covered_[rule]; }
  [[nodiscard]] std::int64_t floors() const { return floors_; }

  [[nodiscard]] Members members() const {
    Members members;
    for (std::uint32_t item = 0; item < has_.size(); ++item) {
      if (has(item)) members.push_back(item);
    }
    return members;
  }

  void Add(std::uint32_t item) {
    has_[item] = 1;
    ++size_;
    floors_ += FloorOf(item);
    for (const std::uint32_t group : problem_->items[item].groups) {
      loads_[group] += FloorOf(item);
      if (uses_[group]++ == 0) ++covered_[problem_->rule_of[group]];
    }
  }

  void Remove(std::uint32_t item) {
    has_[item] = 0;
    --size_;
    floors_ -= FloorOf(item);
    for (const std::uint32_t group : problem_->items[item].groups) {
      loads_[group] -= FloorOf(item);
      if (--uses_[group] == 0) --covered_[problem_->rule_of[group]];
    }
  }

  // Whether adding the item would keep every maxGroups.
  [[nodiscard]] bool Allows(std::uint32_t item) const {
    if (size_ >= problem_->most_clusters) return false;
    std::size_t rule = SIZE_MAX;
    std::size_t count = 0;
    // An item's groups come rule by rule.
    for (const std::uint32_t group : problem_->items[item].groups) {
      if (covers(group)) continue;
      if (rule != problem_->rule_of[group]) count = covered_[rule = problem_->rule_of[group]];
      if (++count > problem_->rules[rule].most) return false;
    }
    return true;
  }

  // Whether its floor would fit under the total and the caps too.
  [[nodiscard]] bool Admits(std::uint32_t item) const {
    if (!Allows(item)) return false;
    const std::int64_t floor = FloorOf(item);
    return problem_->total == 0 ||
           (floors_ + floor <= problem_->total && floor <= problem_->items[item].most &&
            std::ranges::all_of(problem_->items[item].groups, [&](std::uint32_t group) {
              return loads_[group] + floor <= problem_->caps[group];
            }));
  }

  // Whether it would bring a group that a minGroups still lacks.
  [[nodiscard]] bool Lacks(std::uint32_t item) const {
    return std::ranges::any_of(problem_->items[item].groups, [&](std::uint32_t group) {
      const std::uint32_t rule = problem_->rule_of[group];
      return !covers(group) && covered_[rule] < problem_->rules[rule].least;
    });
  }

  // Whether every minGroups is met.
  [[nodiscard]] bool Suffices() const {
    for (std::size_t rule = 0; rule < covered_.size(); ++rule) {
      if (covered_[rule] < problem_->rules[rule].least) return false;
    }
    return size_ >= problem_->least_clusters;
  }

 private:
  [[nodiscard]] std::int64_t FloorOf(std::uint32_t item) const {
    return std::max<std::int64_t>(problem_->items[item].least, 1);
  }

  const Problem* problem_;
  std::vector<std::uint8_t> has_;
  std::vector<std::uint32_t> uses_;
  std::vector<std::int64_t> loads_;
  std::vector<std::size_t> covered_;
  std::size_t size_ = 0;
  std::int64_t floors_ = 0;
};

}  // namespace placement::repair
