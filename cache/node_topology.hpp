#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "cache/fleet_data.hpp"

// The regions and zones that a cluster's nodes are in.
namespace placement::detail {

// The key of the label that the cluster's nodes have for kRegionLabel or kZoneLabel. It is the
// deprecated one under failure-domain.beta.kubernetes.io if no node has the other.
[[nodiscard]] Symbol TopologyKeyIn(const ClusterData& cluster, std::string_view label,
                                   const Interner& interner);

// For each value of the label, the number of real nodes that have it.
[[nodiscard]] std::map<std::string, std::size_t> CountNodesBy(const ClusterData& cluster,
                                                              SymbolId key);

// Call after applying `changes`. Each implied cluster that they bear on gets the zones of its
// nodes, and the region of most of them.
void LocateImpliedClusters(FleetData& fleet, std::span<const Change> changes);

}  // namespace placement::detail
