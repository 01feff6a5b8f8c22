#pragma once

#include <span>
#include <string>

#include "placement/decision.hpp"

namespace placement::cli {

// The decisions as a table for people, followed by their explanations. Like clusters and nodes
// share a row and long lists are cut, so the length does not depend on the size of the fleet.
[[nodiscard]] std::string Report(std::span<const Decision> decisions);

}  // namespace placement::cli
