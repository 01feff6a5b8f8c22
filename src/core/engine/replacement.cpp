#include "src/core/engine/replacement.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "src/core/engine/attempt.hpp"
#include "src/core/engine/running.hpp"

namespace placement {

Replacement PlanReplacement(Evaluation& eval, const AffinityGroup* group) {
  const Request& request = eval.request;
  const Division division = request.placement.division;
  if (!IsDivided(request) || request.fresh) return {};
  Totals staying = eval.running->staying;
  ScaleDownTo(request.replicas, staying);

  Attempt attempt(eval, group);
  if (attempt.Filter()) attempt.EstimateRoom();
  Request pinned = request;
  for (const Candidate& each : attempt.candidates) {
    if (!each.current()) continue;
    const ClusterReplicas& wanted = staying[static_cast<std::size_t>(each.previous)];
    const std::int32_t anew = std::max(wanted.replicas - each.held, 0);
    std::int32_t fit = std::min(anew, each.cap);
    if (attempt.HasGroups(each.slot) && !each.closed) {
      fit = attempt.StartTrial(each.slot).Grow(std::min(anew, attempt.CeilingOf(each)), false);
    } else if (attempt.HasNodes(each.slot) && fit > 0) {
      fit = attempt.StartTrial(each.slot).Fit(fit);
    }
    if (fit < anew && eval.running->change_is_inferred) {
      const std::string cause = attempt.LimitOf(each).cause;
      return {.refusal =
                  Failure{FailureReason::kWouldMoveReplicas,
                          fmt::format("the workload's pod template requests more than its running "
                                      "pods in {} do, and only {} of {} such replicas fit there "
                                      "({}); trigger a reschedule to let running replicas move",
                                      wanted.name, fit, anew, cause),
                          cause, anew - fit}};
    }
    pinned.placement.replica_limits.push_back(
        {{.cluster_names = {wanted.name}}, wanted.replicas - anew + fit});
  }
  // Static weights say where the replicas go, whatever ran before.
  if (division == Division::kStaticWeight) return {};
  return {.pinned = std::move(pinned)};
}

}  // namespace placement
