#pragma once

#include <vector>

#include "placement/whatif.hpp"

namespace placement::whatif {

// Of the clusters of `after` that were written to since `before`, which it must be a fork of.
[[nodiscard]] std::vector<ClusterUse> ChangedUse(const Snapshot& before, const Snapshot& after);

}  // namespace placement::whatif
