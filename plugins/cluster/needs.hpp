#pragma once

#include <algorithm>
#include <cstdint>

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

inline bool Ranks(const Candidate* a, const Candidate* b) { return RanksBefore(*a, *b); }

}  // namespace placement
