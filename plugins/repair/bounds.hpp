#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "repair/coverage.hpp"

namespace placement::repair {

// One rule that stands in the way all by itself.
struct Obstacle {
  enum class Kind : std::uint8_t { kTooFewGroups, kTooLittleRoom };
  Kind kind = Kind::kTooFewGroups;
  const Problem::Rule* rule = nullptr;  // Null for the bounds on clusters.
  std::int64_t reachable = 0;           // The most groups, or replicas, that there can be.
};

// Why `chosen` cannot be made an answer by adding at most `slots` items of `open`, if a glance at
// each rule shows it. Finding nothing does not prove that it can.
[[nodiscard]] std::optional<Obstacle> FindObstacle(const Problem& problem, const Coverage& chosen,
                                                   const Members& open, std::size_t slots);

}  // namespace placement::repair
