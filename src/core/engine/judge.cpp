#include "src/core/engine/judge.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <deque>
#include "src/core/engine/attempt.hpp"
#include "src/core/engine/prepare.hpp"
#include "src/core/model/text.hpp"
#include "src/core/model/totals.hpp"

namespace placement {

namespace {

using Faults = std::vector<std::string>;

std::string Replicas(std::int64_t count) {
  return fmt::format("{} replica{}", count, count == 1 ? "" : "s");
}

bool IsSharedOut(const Evaluation& eval) {
  return eval.request.replicas > 0 && IsDivided(eval.request);
}

void CheckCount(const Evaluation& eval, const Totals& used, Faults& faults) {
  const std::int32_t wanted = eval.request.replicas;
  if (IsSharedOut(eval) && SumOf(used) != wanted) {
    faults.push_back(fmt::format("it has {} of {}", SumOf(used), Replicas(wanted)));
  } else if (used.empty()) {
    faults.emplace_back("it is on no cluster");
  } else if (!IsSharedOut(eval) && !eval.is_set) {
    for (const ClusterReplicas& each : used) {
      if (each.replicas != wanted)
        faults.push_back(
            fmt::format("it has {} of {} on {}", each.replicas, Replicas(wanted), each.name));
    }
  }
}

// The engine judges the count, the filters and the room, and the profile's judge the rules.
Faults Judge(Attempt& attempt, const Totals& used) {
  const Evaluation& eval = attempt.eval;
  const auto adds = [&](const ClusterReplicas& each) {
    const ClusterReplicas* before = FindTotal(eval.request.previous, each.name);
    return before == nullptr || (!eval.is_set && each.replicas > before->replicas);
  };
  if (attempt.Filter() && std::ranges::any_of(used, adds)) attempt.EstimateRoom();
  Faults faults;
  CheckCount(eval, used, faults);

  std::deque<Candidate> refused;  // They count toward the spread all the same.
  for (const ClusterReplicas& each : used) {
    const std::optional<Slot> slot = eval.fleet.Find(each.name);
    if (!slot) {
      faults.push_back(fmt::format("it uses {}, which is not in the fleet", each.name));
      continue;
    }
    Candidate* const found = attempt.Find(*slot);
    Candidate& cluster = found != nullptr ? *found : refused.emplace_back(Candidate{.slot = *slot});
    attempt.chosen.clusters.emplace_back(&cluster)->replicas = each.replicas;
    if (found == nullptr) {
      const Assessment why = attempt.filters()
                                 .ExplainRefusals(BlockOf(*slot), RowMask::Of(RowOf(*slot)))
                                 .front()
                                 .second;
      faults.push_back(fmt::format("it uses {}, which {} rejects: {}", each.name, why.rejected_by,
                                   fmt::join(why.reasons, ", ")));
    } else if (attempt.AddedTo(cluster) > cluster.cap) {
      const std::string cause = attempt.LimitOf(cluster).cause;
      faults.push_back(fmt::format("it adds {} to {}, which has room for {}{}",
                                   eval.is_set ? "a set" : Replicas(attempt.AddedTo(cluster)),
                                   each.name, cluster.cap,
                                   cause.empty() ? "" : " (" + cause + ")"));
    }
  }
  if (eval.pipeline.judge.plugin == nullptr) return faults;
  std::ranges::move(
      eval.pipeline.judge.Call(&PlacementRepairer::Faults, attempt.context(),
                               std::span(attempt.candidates), attempt.chosen.clusters),
      std::back_inserter(faults));
  return faults;
}

}  // namespace

Faults FaultsOf(const Pipeline& pipeline, const Snapshot& snapshot, const Request& request,
                std::span<const ClusterReplicas> totals, std::string_view group) try {
  if (request.IsWorkload() && request.replicas == 0 && request.components.empty())
    return SumOf(totals) == 0 ? Faults()
                              : Faults{"the placement has replicas, but the workload asks for 0"};
  Prepared prepared;
  if (const std::optional<Failure> failure = Prepare(pipeline, snapshot, request, prepared))
    return {failure->message};
  Evaluation eval(pipeline, snapshot, prepared.RequestFor(request), prepared.pods,
                  {.asks_extenders = true});
  Attempt attempt(eval, GroupNamed(eval.request, group));
  Totals used(totals.begin(), totals.end());
  if (IsSharedOut(eval))
    std::erase_if(used, [](const ClusterReplicas& each) { return each.replicas == 0; });
  std::ranges::sort(used, {}, &ClusterReplicas::name);
  return Judge(attempt, used);
} catch (const std::exception& error) {
  return {error.what()};
}

}  // namespace placement
