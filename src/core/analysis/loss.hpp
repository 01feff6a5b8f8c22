#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "placement/whatif.hpp"

namespace placement::whatif {

[[nodiscard]] std::string_view NameOf(Loss::Field field);

// The cluster's values of the field: none, one or, for zones, several.
[[nodiscard]] std::vector<std::string> ValuesOf(const Cluster& cluster, Loss::Field field);

// For each value of the field, its clusters in name order.
using ClustersByValue = std::map<std::string, std::vector<std::string>>;
[[nodiscard]] ClustersByValue GroupClusters(const Snapshot& snapshot, Loss::Field field);

// The clusters that the losses take, in name order. A loss that takes none is an error.
Result<std::vector<std::string>> ResolveLosses(const Snapshot& snapshot,
                                               std::span<const Loss> losses);

}  // namespace placement::whatif
