#pragma once

#include <cstdint>

#include "src/core/rightsize/site.hpp"

namespace placement::rightsize {

// The layouts that save most with at most `most_moves` evictions in all. `best` has those that save
// most with any number.
[[nodiscard]] Layouts SpendMoves(const Sites& sites, const Layouts& best, std::int64_t most_moves);

}  // namespace placement::rightsize
