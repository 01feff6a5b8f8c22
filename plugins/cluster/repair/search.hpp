#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "cluster/repair/problem.hpp"

namespace placement::repair {

// Up to this many usable clusters, the search is complete and its choice is the best.
inline constexpr std::size_t kCompleteUpTo = 20;

// How much work a search over this many usable clusters may do.
[[nodiscard]] Budget BudgetFor(std::size_t clusters);

// Counts by item, which are 1 or 0 if the problem has no total. Nothing if there is no answer, or
// if the budget has run out.
[[nodiscard]] std::optional<std::vector<std::int64_t>> Solve(const Problem& problem,
                                                             Budget& budget);

}  // namespace placement::repair
