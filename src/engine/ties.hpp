#pragma once

#include <span>
#include <string_view>

#include "placement/plugin/cluster_plugin.hpp"

namespace placement {

// Whether Karmada gives this workload's ties to the highest name.
[[nodiscard]] bool KarmadaReversesTies(std::string_view uid);

// Orders equals by a hash of the workload and the cluster. Each cluster comes first for its share
// of workloads, and the order of two clusters depends on no third.
void ShuffleTies(const ObjectRef& workload, const FleetView& fleet,
                 std::span<Candidate> candidates);

}  // namespace placement
