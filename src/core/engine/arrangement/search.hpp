#pragma once

#include <cstddef>
#include <span>

#include "placement/detail/budget.hpp"
#include "src/core/engine/arrangement/survey.hpp"

// Looks for nodes for all of some pods, where giving each the best node in turn gets stuck. Both
// functions are complete unless they spend their budget.
//
// Like pods are of use in part, so for a problem with one Pods they return the most that fit, if
// that is more than `to_beat`. Otherwise they return all seats or none.

namespace placement::arrangement {

// On any nodes. Pods that want to be near their like try one domain after another.
[[nodiscard]] Seats Search(const Survey& survey, std::size_t to_beat, Budget& budget);

// Only on these nodes.
[[nodiscard]] Seats SearchAmong(const Survey& survey, std::span<const Seat> nodes,
                                std::size_t to_beat, Budget& budget);

}  // namespace placement::arrangement
