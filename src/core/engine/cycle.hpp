#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "cache/room/hold.hpp"
#include "placement/engine.hpp"
#include "src/core/engine/prepare.hpp"
#include "src/core/engine/running.hpp"
#include "src/core/framework/pipeline.hpp"
#include "src/core/framework/work_splitter.hpp"
#include "src/core/model/totals.hpp"

namespace placement {

// A decision, and the room that it takes.
struct Outcome {
  Decision decision;
  Prepared prepared;
  std::vector<detail::Addition> additions;
  std::optional<Running> running;  // Its forks are what the additions were tried on.
};

struct CycleOptions {
  const DecideOptions& decide;
  const Parallelizer* parallelizer;  // Null keeps the work on the calling thread.
  bool list_additions = false;
  const Decision* earlier = nullptr;  // The answer, if it still holds.
  // If `earlier` no longer holds, fail with kConflict rather than decide again. See recheck.hpp.
  bool only_checks = false;
  // When a failure may carry a partial placement that adds replicas. By default, only a workload
  // that already runs gets one. A member of a gang gets none, except that a new member of a
  // PodGroup may get one to help the group reach its minMember.
  enum class Partly : std::uint8_t { kIfRunning, kNever, kEvenIfNew };
  Partly partly = Partly::kIfRunning;
  std::span<const detail::Addition> arranged;  // See Evaluation::arranged.
};

// Whether the request failed with nothing learnt about it, so that a retry may well succeed.
[[nodiscard]] inline bool IsUndecided(const Decision& decision) {
  return decision.failure && (decision.failure->reason == FailureReason::kDeadlineExceeded ||
                              decision.failure->reason == FailureReason::kConflict);
}

// Whether the placement needs new nodes or victims.
[[nodiscard]] inline bool NeedsRemedy(const Decision& decision) {
  return std::ranges::any_of(decision.clusters, [](const ClusterDecision& each) {
    return !each.scale_up.empty() || !each.preempt.empty();
  });
}

[[nodiscard]] inline Failure Conflict() {
  return {FailureReason::kConflict,
          "the fleet changed under every decision before its room could be taken; try again"};
}

// Turns a placement into a failure.
void Withdraw(Decision& decision, Failure failure);

// Decides one request, and changes neither the snapshot nor any reservation. The same arguments
// give the same outcome, unless the deadline passes or an extender, which runs outside the process,
// answers differently. What goes wrong is in the decision, not thrown.
[[nodiscard]] Outcome RunCycle(const Pipeline& pipeline, const Snapshot& snapshot,
                               const Request& request, const CycleOptions& options);

}  // namespace placement
