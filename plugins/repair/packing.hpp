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

// Returns a count for each bin, such that the counts add up to `wanted` and overdraw no pool.
// Returns nothing if it finds no such counts before the budget runs out. This is an integer
// programme, solved by branch and bound. The linear relaxations use floating point with tolerances,
// so an empty result is not a proof that no counts exist.
[[nodiscard]] std::optional<std::vector<std::int64_t>> Pack(std::span<const Bin> bins,
                                                            std::span<const std::int64_t> pools,
                                                            std::int64_t wanted, Budget& budget);

}  // namespace placement::repair
