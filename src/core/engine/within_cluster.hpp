#pragma once

#include <cstdint>
#include <vector>

#include "src/core/engine/cycle.hpp"

namespace placement {

// What a member's own scheduler and autoscaler do with some new pods.
struct MemberOutcome {
  Decision decision;  // Its one cluster has the pods that fit. It is never a failure.
  Prepared prepared;
  detail::Addition addition;  // It has a node for each of those pods.
  Limit limit;                // What keeps out the others, if there are any.
};

// Tries request.replicas pods on the cluster's nodes, and on new ones of its groups. No rule about
// clusters counts, and neither does a quota, since such pods take the place of others.
// REQUIRES: the request has a pod and no overrides, and the fleet's pending pods are seated.
[[nodiscard]] MemberOutcome PlaceWithinCluster(const Pipeline& pipeline, const Snapshot& snapshot,
                                               const Request& request, Slot cluster,
                                               const WorkSplitter& splitter);

}  // namespace placement
