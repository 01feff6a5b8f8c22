#include "src/core/analysis/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "src/core/analysis/moves.hpp"
#include "src/core/engine/cycle.hpp"
#include "src/core/engine/judge.hpp"

namespace placement::whatif {
namespace {

// Those that stop running in a cluster although the workload needs as many.
std::int64_t RunningReplicasMoved(const Request& request, const Decision& decision) {
  std::int64_t moved = 0;
  for (const Move& move : MovesOf(request.previous, decision)) {
    if (!move.from.empty() && !move.to.empty()) moved += move.replicas;
  }
  return moved;
}

std::string WhySoundAnswersDiffer(const Decision& ours, const Decision& theirs) {
  if (ours.affinity_name != theirs.affinity_name) {
    return fmt::format(
        "Karmada keeps the rules too, but uses the affinity group {} where this engine uses {}",
        theirs.affinity_name, ours.affinity_name);
  }
  const bool by_nodes =
      std::ranges::count(ours.clusters, Basis::kNodes, &ClusterDecision::basis) > 0;
  return fmt::format(
      "Karmada keeps the rules too, but weighs the clusters differently: this engine goes by {}",
      by_nodes ? "the room that passes every node filter" : "its own room and scores");
}

std::vector<std::string> ReasonsAgainst(const Pipeline& pipeline, const Snapshot& snapshot,
                                        const Request& request, const Decision& ours,
                                        const Decision& theirs) {
  if (theirs.failure) {
    return {
        fmt::format("Karmada gives up ({}), although this engine finds a placement that keeps "
                    "every rule and fits",
                    ToString(theirs.failure->reason))};
  }
  std::vector<std::string> reasons =
      FaultsOf(pipeline, snapshot, request, TotalsOf(theirs), theirs.affinity_name);
  if (reasons.empty()) {
    for (const ClusterDecision& cluster : theirs.clusters) {
      if (cluster.unplaced > 0)
        reasons.push_back(
            fmt::format("{} of its replicas fit on no node of {}", cluster.unplaced, cluster.name));
    }
  }
  const std::int64_t moved = RunningReplicasMoved(request, theirs);
  if (const std::int64_t ours_moved = RunningReplicasMoved(request, ours);
      moved > ours_moved && !request.fresh) {
    reasons.push_back(
        fmt::format("Karmada moves {} of the running replicas, and this engine moves {}", moved,
                    ours_moved == 0 ? "none" : std::to_string(ours_moved)));
  }
  if (reasons.empty()) {
    reasons.push_back(ours.failure ? "this engine finds no placement: " + ours.failure->message
                                   : WhySoundAnswersDiffer(ours, theirs));
  }
  return reasons;
}

}  // namespace

std::optional<Comparison> Compare(const Pipeline& pipeline, const Engine& other,
                                  const Snapshot& snapshot, const Request& request,
                                  const Decision& ours) {
  Decision theirs = other.Decide(snapshot, request);
  if (theirs.failure && theirs.failure->reason == FailureReason::kInvalidRequest) {
    // A constraint that only carries a share is unknown to a scheduler that has no shares.
    Request plain = request;
    std::erase_if(plain.placement.spread_constraints, [](const SpreadConstraint& each) {
      return each.max_percent > 0 && each.min_groups <= 1 && each.max_groups == 0;
    });
    theirs = other.Decide(snapshot, plain);
  }
  if (ours.scheduled() == theirs.scheduled() &&
      (ours.failure || std::ranges::is_permutation(TotalsOf(ours), TotalsOf(theirs)))) {
    return std::nullopt;
  }
  std::vector<std::string> reasons = ReasonsAgainst(pipeline, snapshot, request, ours, theirs);
  return Comparison{std::move(theirs), std::move(reasons)};
}

}  // namespace placement::whatif
