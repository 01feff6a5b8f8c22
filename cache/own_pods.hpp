#pragma once

#include <vector>

#include "cache/cluster_data.hpp"
#include "cache/hold.hpp"

namespace placement::detail {

struct PodOnNode {
  Slot node = 0;
  Cow<Resident> pod;
};

// The cluster's pods that a workload of that namespace owns, but for those that terminate.
// REQUIRES: origin.knows_pods().
[[nodiscard]] std::vector<PodOnNode> OwnPods(const ClusterData& cluster, const Origin& origin,
                                             SymbolId space);

}  // namespace placement::detail
