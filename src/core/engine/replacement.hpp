#pragma once

#include <optional>

#include "src/core/engine/evaluation.hpp"

namespace placement {

// How to place a workload whose template has changed. Its replicas need room anew, but they should
// not change clusters merely because another has become roomier.
struct Replacement {
  // The request with a floor in each cluster, for the replicas that fit there anew. If it fails, as
  // when the floors break a rule, the request is decided without them.
  std::optional<Request> pinned;
  std::optional<Failure> refusal;  // Some do not fit, and they may not move.
};

// REQUIRES: job.running is set.
[[nodiscard]] Replacement PlanReplacement(Evaluation& eval, const AffinityGroup* group);

}  // namespace placement
