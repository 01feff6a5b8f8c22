#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <utility>
#include "placement/detail/budget.hpp"
#include "placement/plugin/cluster_plugin.hpp"

namespace placement::repair {

inline constexpr std::int64_t kNoCap = std::int64_t{1} << 60U;

// A request's rules as numbers. Wanted: counts within each item's bounds that add up to `total`,
// where the items that get any are within the bounds on clusters and on each rule's groups, and no
// group gets more than its cap.
struct Problem {
  struct Item {
    Candidate* cluster = nullptr;
    std::int64_t least = 0;  // If positive, the cluster must be used.
    std::int64_t most = 0;
    std::int64_t kept = 0;  // Of `least`, what Webster's method does not count as given.
    std::int64_t weight = 0;
    std::string_view capped_by;  // The rule behind `most`, if it is not room.
    std::span<const std::uint32_t> groups;
  };
  struct Rule {
    const SpreadConstraint* given = nullptr;
    std::size_t least = 0;
    std::size_t most = SIZE_MAX;
    std::uint32_t first_group = 0;
    std::uint32_t end_group = 0;
    bool overlapping = false;
  };

  Problem() = default;
  Problem(Problem&&) = default;  // Not copyable, because the items point into `memberships`.
  Problem& operator=(Problem&&) = default;

  std::int64_t total = 0;  // 0 if each chosen cluster gets the whole, and only the choice matters.
  bool fewest = false;     // Use as few clusters as the rules allow, rather than as many.
  bool by_price = false;   // Neither: the earliest that will do.
  bool reverses_ties = false;
  bool favors_running = false;  // Ties go first to where a replica runs.
  std::vector<Item> items;      // The preferred first. Each can take something, or must.
  std::size_t least_clusters = 1;
  std::size_t most_clusters = SIZE_MAX;
  std::vector<Rule> rules;  // The spread constraints that are not by cluster.

  // By group, over all rules.
  std::vector<std::uint32_t> rule_of;
  std::vector<std::int64_t> caps;
  // Caps cut across each other, so that filling clusters one by one can waste room.
  bool tangled = false;

  std::vector<std::uint32_t> memberships;
  const Deadline* deadline = nullptr;
  std::int32_t budget = 1;  // As a multiple of the default.
};

// Positions in Problem::items, rising.
using Members = std::vector<std::uint32_t>;

}  // namespace placement::repair
