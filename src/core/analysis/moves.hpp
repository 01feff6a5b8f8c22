#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "placement/whatif.hpp"
#include "src/core/model/totals.hpp"

namespace placement::whatif {

// The totals after `count` of the moves from `present` to `target`, which narrow the widest gaps
// first. REQUIRES: both have the same sum, and are at least `count` moves apart.
[[nodiscard]] Totals PartOfTheWay(const Totals& present, const Totals& target, std::int64_t count);

}  // namespace placement::whatif
