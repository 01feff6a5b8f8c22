#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "repair/problem.hpp"
#include "repair/rules.hpp"

namespace placement::repair {

// Up to this many usable clusters, the search is complete and its choice is the best.
inline constexpr std::size_t kCompleteUpTo = 20;

// A problem, and what the search made of it.
struct Solution {
  Problem problem;
  // By item; 1 or 0 if the problem has no total. Nothing if there is no answer, or if the budget
  // ran out.
  std::optional<std::vector<std::int64_t>> counts;
  bool out_of_budget = false;
};

[[nodiscard]] Solution Solve(Problem problem);

// Solves the problem that `pose` makes of the room that is known to be there. If that has no answer
// and resource models may have more, it tries those too: first on top of all of the known room.
enum class RoomUse : std::uint8_t { kChecked, kCheckedFirst, kAny };
[[nodiscard]] Solution SolveWithCheckedRoomFirst(std::span<const Candidate> candidates,
                                                 const std::function<Problem(RoomUse)>& pose);

// For a cluster that keeps `kept` replicas and may get more, as far as `use` allows.
[[nodiscard]] Allowance GrowingFrom(std::int64_t kept, const Candidate& cluster, RoomUse use);

}  // namespace placement::repair
