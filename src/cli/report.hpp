#pragma once

#include <span>
#include <string>

#include "placement/decision.hpp"

namespace placement::cli {

// The decisions as a table for people, followed by their explanations. Like clusters and nodes
// share a row and long lists are cut, so the length does not depend on the size of the fleet.
// With `requests`, one for each decision, it also names the clusters that a failure lets go of.
[[nodiscard]] std::string Report(std::span<const Decision> decisions,
                                 std::span<const Request> requests = {});

}  // namespace placement::cli
