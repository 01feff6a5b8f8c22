#pragma once

#include <vector>
#include "cache/room/hold.hpp"
#include "src/core/engine/evaluation.hpp"

namespace placement {

// For Request::on_every_node: lists in `cluster` each node that takes the pod, and returns that
// room. The nodes that the pod is meant for but does not fit on become a warning of `decision`.
// REQUIRES: the cluster has real nodes.
[[nodiscard]] detail::Addition PlaceOnEveryNode(const Evaluation& eval, Slot slot,
                                                ClusterDecision& cluster, Decision& decision);

}  // namespace placement
