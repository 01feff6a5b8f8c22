#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "placement/plugin/selection.hpp"

namespace placement {

// The distinct messages that apply to one row, in the order that they were given.
[[nodiscard]] std::vector<std::string> ReasonsOf(const std::vector<Rejection>& log,
                                                 std::size_t row);

}  // namespace placement
