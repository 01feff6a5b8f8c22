#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "cache/workloads/workload_index.hpp"
#include "src/core/analysis/loss.hpp"
#include "src/core/engine/placer.hpp"
#include "src/core/model/totals.hpp"

// What the members do by themselves when nodes are lost, before any replica changes clusters.
namespace placement::whatif {

// What has become of one workload's pods on the lost nodes.
struct Evacuation {
  ObjectRef workload;
  // The pods that have found another node in their cluster. `replicas` counts only those.
  std::vector<ClusterDecision> returned;
  Totals missing;                       // The others.
  std::map<std::string, Limit> limits;  // What keeps those out, for each cluster that has some.
  std::vector<std::string> warnings;
  std::vector<Unchecked> unchecked;
};

struct Aftermath {
  std::map<std::string, Evacuation> evacuations;  // By WorkloadKey.
  std::vector<LostNodes> lost_nodes;
  LeftBehind left_behind;
  std::vector<BlockedDrain> blocked_drains;
};

// Whether a workload without a binding stays with its cluster.
[[nodiscard]] bool IsLocal(std::string_view namespace_name, const WhatIfOptions& options);

// Adds the nodes and the scale-ups of `placed` to `all`, which is of the same cluster.
void AddPlacedPods(const ClusterDecision& placed, ClusterDecision& all);

// Takes the damage out of `fork`, and puts the lost nodes' pods on other nodes of their clusters,
// the highest priority first. It leaves the bindings as they are.
[[nodiscard]] Aftermath Inflict(const Damage& damage, const Placer& placer,
                                const detail::WorkloadIndex& workloads,
                                const WhatIfOptions& options, Fork& fork);

}  // namespace placement::whatif
