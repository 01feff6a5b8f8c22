#pragma once

#include <string>

#include "placement/rightsize.hpp"

namespace placement::io {

// What the plan does and saves, in a sentence or two.
[[nodiscard]] std::string Summarize(const RightsizePlan& plan);

}  // namespace placement::io
