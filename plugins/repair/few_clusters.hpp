#pragma once

#include <cstdint>
#include <optional>

#include "repair/coverage.hpp"
#include "repair/problem.hpp"

namespace placement::repair {

// A core for a problem that allows only a few of many clusters: `forced`, and items before `end`.
// It goes by room and not by preference, which lets it rule out most choices at a glance. It is
// complete unless it spends the budget. REQUIRES: the problem has a total.
[[nodiscard]] std::optional<Coverage> FindFewThatHold(const Problem& problem,
                                                      const Coverage& forced, std::uint32_t end,
                                                      Budget& budget);

}  // namespace placement::repair
