#include "src/core/engine/within_cluster.hpp"

#include "src/core/engine/attempt.hpp"
#include "src/core/engine/remedies/expanders.hpp"
#include "src/core/engine/report.hpp"

namespace placement {

MemberOutcome PlaceWithinCluster(const Pipeline& pipeline, const Snapshot& snapshot,
                                 const Request& request, Slot cluster,
                                 const WorkSplitter& splitter) try {
  MemberOutcome outcome;
  if (const auto failure = Prepare(pipeline, snapshot, request, outcome.prepared))
    return {.limit = {std::string(ToString(failure->reason)), failure->message}};
  const PodSets& pods = outcome.prepared.pods;
  if (const Limit& refusal = pods.variant(pods.VariantOf(cluster)).refusal; !refusal.cause.empty())
    return {.limit = refusal};

  Evaluation eval(pipeline, snapshot, outcome.prepared.RequestFor(request), pods,
                  {splitter, /*explains=*/false, /*asks_extenders=*/true});
  Attempt attempt(eval, nullptr);
  Candidate& only = attempt.CountOnly(cluster, /*may_grow=*/true);
  only.basis = Basis::kNodes;
  Trial& trial = attempt.StartTrial(cluster);
  only.replicas = attempt.may_grow()
                      ? trial.Grow(request.replicas, pipeline.expanders->options().create_groups)
                      : trial.Fit(request.replicas);
  if (only.replicas < request.replicas) outcome.limit = trial.stuck()->WhatLimits();
  if (only.replicas < request.replicas && outcome.limit.cause.empty()) outcome.limit = {"no nodes"};

  attempt.chosen.clusters = {&only};
  std::vector<detail::Addition> additions;
  ReportPlacement(attempt, outcome.decision, &additions);
  if (!additions.empty()) outcome.addition = std::move(additions.front());
  return outcome;
} catch (const PluginError& error) {
  return {.limit = {std::string(ToString(error.failure().reason)), error.what()}};
}

}  // namespace placement
