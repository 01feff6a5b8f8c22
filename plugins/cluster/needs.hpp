#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "placement/plugin/cluster_plugin.hpp"

// Small readings of a request that several plugins share.
namespace placement {

inline const SpreadConstraint* FindConstraint(const Placement& placement, SpreadField field) {
  const auto found =
      std::ranges::find(placement.spread_constraints, field, &SpreadConstraint::field);
  return found != placement.spread_constraints.end() ? &*found : nullptr;
}

// Karmada counts whole sets of components only when they must go to exactly one cluster.
inline bool KarmadaCountsSets(const Request& request) {
  const SpreadConstraint* clusters = FindConstraint(request.placement, SpreadField::kCluster);
  return !request.components.empty() && clusters != nullptr && clusters->min_groups == 1 &&
         clusters->max_groups == 1;
}

// Whether replicas are shared out, rather than given whole to each chosen cluster.
inline bool SharesOut(const Cycle& cycle) {
  const Request& request = cycle.request();
  return request.placement.division != Division::kDuplicated && request.replicas > 0 &&
         !cycle.is_component_set();
}

// How many more replicas the cluster is known to take. A cluster with resource models may take
// more, up to its `cap`, but only if its nodes are larger than their grades promise.
inline std::int32_t CheckedRoom(const Candidate& cluster) {
  if (cluster.doubtful) return 0;
  return cluster.basis == Basis::kModels ? std::min(cluster.room, cluster.cap) : cluster.cap;
}

// The candidates that the workload is on, found without a look at the others.
inline std::vector<Candidate*> CurrentOf(const Cycle& cycle, std::span<Candidate> candidates) {
  std::vector<Candidate*> current;
  if (cycle.request().previous.empty()) return current;
  for (std::size_t block = 0; block < cycle.fleet().block_count(); ++block) {
    cycle.current(block).ForEach([&](std::size_t row) {
      const Slot slot = SlotAt(block, row);
      const auto found = std::ranges::lower_bound(candidates, slot, {}, &Candidate::slot);
      if (found != candidates.end() && found->slot == slot) current.push_back(&*found);
    });
  }
  return current;
}

inline std::int64_t SumHeld(std::span<Candidate* const> clusters) {
  std::int64_t held = 0;
  for (const Candidate* each : clusters) held += each->held;
  return held;
}

inline bool Ranks(const Candidate* a, const Candidate* b) { return RanksBefore(*a, *b); }

}  // namespace placement
