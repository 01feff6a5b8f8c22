#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "repair/problem.hpp"

namespace placement::repair {

struct Bin {
  std::int64_t most = 0;
  std::span<const std::uint32_t> pools;  // Each unit in the bin uses up one of each.
};

// Counts for the bins that add up to `wanted` and overdraw no pool, if there are any and the budget
// lasts. It is an integer programme, solved exactly by branch and bound.
[[nodiscard]] std::optional<std::vector<std::int64_t>> Pack(std::span<const Bin> bins,
                                                            std::span<const std::int64_t> pools,
                                                            std::int64_t wanted, Budget& budget);

}  // namespace placement::repair
