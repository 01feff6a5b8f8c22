#include "src/core/analysis/outcomes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "src/core/engine/evaluation.hpp"
#include "src/core/engine/partial.hpp"
#include "src/core/engine/report.hpp"
#include "src/core/model/text.hpp"

namespace placement::whatif {
namespace {

// The engine counts only what lacks room. Here, a rule that cannot be kept leaves replicas over
// too.
std::int64_t ShortfallOf(const Request& request, const BindingOutcome& outcome) {
  const std::int64_t surviving =
      SumOf(outcome.decision.partial ? TotalsOf(outcome.decision) : request.previous);
  const bool counts_all = IsDivided(request) || outcome.before.empty();
  return std::max<std::int64_t>((counts_all ? request.replicas : SumOf(outcome.before)) - surviving,
                                0);
}

// A volume lies in its zone, and no replica takes it along to another cluster.
void WarnOfDataLeft(const Request& request, std::span<const std::string> lost,
                    BindingOutcome& outcome) {
  const auto keeps_data = [](const PodTemplate& pod) { return pod.spec.claims.keeps_data(); };
  if (!(request.pod && keeps_data(*request.pod)) &&
      std::ranges::none_of(request.components, keeps_data, &Component::pod))
    return;
  for (const Move& move : outcome.moves) {
    if (move.from.empty() || move.to.empty()) continue;
    outcome.loses_data = true;
    AddWarning(
        outcome.decision,
        fmt::format("its volumes {} {}, so its replicas in {} start without that data",
                    std::ranges::binary_search(lost, move.from) ? "are lost with" : "stay in",
                    move.from, move.to));
  }
}

// The pods that changed nodes within their cluster did so before anything was decided.
void AddEvacuation(const Evacuation& evacuation, BindingOutcome& outcome) {
  Decision& decision = outcome.decision;
  std::vector<ClusterDecision>& clusters = decision.partial ? *decision.partial : decision.clusters;
  auto next = outcome.moves.begin();
  for (const ClusterDecision& each : evacuation.returned) {
    next = outcome.moves.insert(next, {each.name, each.name, each.replicas}) + 1;
    const auto own = std::ranges::find(clusters, each.name, &ClusterDecision::name);
    if (own != clusters.end()) AddPlacedPods(each, *own);
  }
  for (const std::string& warning : evacuation.warnings) AddWarning(decision, warning);
}

}  // namespace

BindingOutcome OutcomeOf(const Request& request, Decision decision, const Circumstances& given) {
  BindingOutcome outcome{.decision = std::move(decision), .before = given.before};
  std::optional<Failure>& failure = outcome.decision.failure;
  // What survives a loss is not the placement that there was before it.
  if (failure && !outcome.decision.partial && given.pipeline.guards_running &&
      MayGrowPartly(request) && !request.pod_group && !request.suspended &&
      request.previous != outcome.before) {
    outcome.decision.partial = InPlace(given.fleet, request.previous);
  }
  outcome.moves = MovesOf(outcome.before, outcome.decision);
  WarnOfDataLeft(request, given.lost, outcome);
  if (given.evacuation != nullptr) AddEvacuation(*given.evacuation, outcome);
  if (!failure) return outcome;
  if (failure->shortfall == 0) failure->shortfall = ShortfallOf(request, outcome);
  if (!given.lost.empty() && detail::Access::Data(given.fleet).clusters.by_name().empty())
    failure->message = "no cluster is left";
  const AffinityGroup* in_force = GroupNamed(request, request.observed_affinity);
  if (in_force != GroupNamed(request, "") && !request.fresh)
    failure->message += fmt::format(
        "; it runs in the affinity group {:?}, so trigger a reschedule to try the earlier groups "
        "again",
        in_force->name);
  return outcome;
}

Decision DecideInPlace(const Request& request, const Snapshot& fleet,
                       const Evacuation& evacuation) {
  Decision decision{.request = request.binding.value_or(request.workload),
                    .snapshot = fleet.version(),
                    .policy = request.policy,
                    .affinity_name = request.observed_affinity};
  if (evacuation.missing.empty()) {
    decision.clusters = InPlace(FleetView(fleet), request.previous);
    return decision;
  }
  decision.partial = InPlace(FleetView(fleet), request.previous);
  Failure& failure = decision.failure.emplace();
  failure.shortfall = SumOf(evacuation.missing);
  failure.limited_by = evacuation.limits.begin()->second.cause;
  for (const auto& [cluster, count] : evacuation.missing) {
    const auto& [cause, detail] = evacuation.limits.at(cluster);
    failure.message +=
        fmt::format("{}{} has no node for {} ({}{}{})", failure.message.empty() ? "" : ", and ",
                    cluster, Counted(count, "lost pod"), cause, detail.empty() ? "" : "; ", detail);
  }
  return decision;
}

}  // namespace placement::whatif
