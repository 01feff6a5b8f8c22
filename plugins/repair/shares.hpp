#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "repair/problem.hpp"

namespace placement::repair {

enum class Fill : std::uint8_t { kInOrder, kByWeight };

// Shares out the total among `allowed`: each its floor, those of `needed` at least 1, and the rest
// tier by tier, passing over clusters at any cap. If that stalls where a cleverer split would not,
// it takes that split. Returns counts by item, or nothing if there are none or the budget ran out.
[[nodiscard]] std::optional<std::vector<std::int64_t>> Share(const Problem& problem,
                                                             const Members& allowed,
                                                             const Members& needed, Fill fill,
                                                             Budget& budget);

}  // namespace placement::repair
