#include "src/core/engine/partial.hpp"

#include <algorithm>
#include <iterator>
#include <memory>
#include <utility>

#include "src/core/engine/attempt.hpp"
#include "src/core/engine/remedies/expanders.hpp"
#include "src/core/engine/report.hpp"
#include "src/core/engine/running.hpp"

namespace placement {
namespace {

// Named under `exclude`, and matched by no other group or tier of the placement.
bool IsExcluded(const FleetView& fleet, const Placement& placement, Slot cluster) {
  std::vector<const ClusterAffinity*> affinities;
  if (placement.cluster_affinity) affinities.push_back(&*placement.cluster_affinity);
  for (const AffinityGroup& group : placement.cluster_affinities) {
    affinities.push_back(&group.affinity);
    for (const NamedAffinity& tier : group.overflow) affinities.push_back(&tier.affinity);
  }
  const auto names_it = [&](const ClusterAffinity* each) {
    return std::ranges::count(each->exclude, fleet.cluster(cluster).name()) > 0;
  };
  const auto matches_it = [&](const ClusterAffinity* each) {
    return Matches(ClusterMatcher(*each, fleet), fleet, cluster);
  };
  return std::ranges::any_of(affinities, names_it) && std::ranges::none_of(affinities, matches_it);
}

Totals WhatRemains(const FleetView& fleet, const Request& request, Totals totals) {
  totals = LetGo(fleet, request, std::move(totals));
  if (!request.IsWorkload() || IsComponentSet(request)) return totals;
  if (IsDivided(request)) ScaleDownTo(request.replicas, totals);
  for (ClusterReplicas& each : totals) each.replicas = std::min(each.replicas, request.replicas);
  return totals;
}

// As in RepairUntilItFits, each round settles at least one cap for good.
void FillWithinCaps(Attempt& attempt, std::span<const std::int32_t> floors, std::int32_t total,
                    bool grows) {
  const Stage<PlacementRepairer>& repairer = attempt.eval.pipeline.repairer;
  for (std::size_t round = 0; round <= attempt.candidates.size(); ++round) {
    for (std::size_t i = 0; i < floors.size(); ++i) {
      Candidate& each = attempt.candidates[i];
      each.replicas = floors[i];
      if (attempt.AddedTo(each) <= each.cap) continue;
      // Its pods do not fit there with their new template. The old ones go on running.
      each.held = each.replicas;
      each.room = each.cap = 0;
      each.closed = true;
    }
    if (total > 0)
      repairer.Call(&PlacementRepairer::FillPartly, attempt.context(),
                    std::span(attempt.candidates), total);
    attempt.chosen = {};
    for (Candidate& each : attempt.candidates) {
      if (each.replicas > 0 || each.current()) attempt.chosen.clusters.push_back(&each);
      if (grows && attempt.HasGroups(each.slot))
        attempt.StartTrial(each.slot).Restart().Grow(
            attempt.AddedTo(each), attempt.eval.pipeline.expanders->options().create_groups);
    }
    std::ranges::sort(attempt.chosen.clusters,
                      [](const Candidate* a, const Candidate* b) { return RanksBefore(*a, *b); });
    if (attempt.TryOnNodes()) return;
  }
  throw PluginError(repairer.name,
                    "the plugin keeps giving clusters more replicas than their cap allows");
}

// Makes attempt.chosen the placement with the most replicas that fit, up to `total`, where each
// current cluster has at least its entry of `floors`.
void FillUpTo(Attempt& attempt, std::span<const ClusterReplicas> floors, std::int32_t total) {
  std::vector<Candidate>& candidates = attempt.candidates;
  if (candidates.empty()) return;
  attempt.Score();
  std::vector<std::int32_t> least(candidates.size());
  for (std::size_t i = 0; i < least.size(); ++i) {
    if (candidates[i].current())
      least[i] = ReplicasOn(floors, attempt.eval.fleet.cluster(candidates[i].slot).name());
  }
  FillWithinCaps(attempt, least, total, false);
  if (!attempt.may_grow() || total == 0) return;
  // Node groups add only what present room does not hold.
  const bool creates = attempt.eval.pipeline.expanders->options().create_groups;
  for (std::size_t i = 0; i < least.size(); ++i) {
    Candidate& each = candidates[i];
    least[i] = each.replicas;
    const std::int32_t wanted = std::min(attempt.CeilingOf(each), total - each.held);
    if (attempt.HasGroups(each.slot) && wanted > 0)
      each.cap = attempt.StartTrial(each.slot).Restart().Grow(wanted, creates);
  }
  FillWithinCaps(attempt, least, total, true);
}

// One group of affinities, filled as far as it goes.
struct FilledGroup {
  std::unique_ptr<Attempt> attempt;
  const AffinityGroup* group = nullptr;
  Totals outside;  // What stays in clusters that the group's filters refuse.
  std::int64_t replicas = 0;
};

FilledGroup Fill(Evaluation& eval, const AffinityGroup* group, const Totals& remaining,
                 std::int64_t most) {
  FilledGroup filled{std::make_unique<Attempt>(eval, group), group};
  Attempt& attempt = *filled.attempt;
  if (attempt.Filter()) attempt.EstimateRoom();
  std::ranges::copy_if(remaining, std::back_inserter(filled.outside), [&](const auto& each) {
    const std::optional<Slot> slot = eval.fleet.Find(each.name);
    return !slot || attempt.Find(*slot) == nullptr;
  });
  // The search does not see those clusters, so it could not tell whether they break a cap.
  const auto is_cap = [](const SpreadConstraint& each) {
    return each.max_groups > 0 || each.max_percent > 0;
  };
  const std::int64_t outside = SumOf(filled.outside);
  const bool adds =
      outside == 0 || std::ranges::none_of(eval.request.placement.spread_constraints, is_cap);
  const std::int64_t wanted = eval.request.replicas;
  const std::int64_t total =
      IsDivided(eval.request)
          ? std::min(wanted, most) - outside
          : std::min(wanted,
                     (most - outside) / std::max<std::int64_t>(std::ssize(attempt.candidates), 1));
  FillUpTo(attempt, remaining,
           adds ? static_cast<std::int32_t>(std::max<std::int64_t>(total, 0)) : 0);
  for (const Candidate* each : attempt.chosen.clusters) filled.replicas += each->replicas;
  return filled;
}

}  // namespace

Totals LetGo(const FleetView& fleet, const Request& request, Totals totals) {
  // A fleet without any cluster has more likely not been loaded than lost them all.
  if (detail::Access::Data(fleet).clusters.by_name().empty()) return totals;
  std::erase_if(totals, [&](const ClusterReplicas& each) {
    const std::optional<Slot> slot = fleet.Find(each.name);
    return !slot || fleet.cluster(*slot).object().deleting ||
           IsExcluded(fleet, request.placement, *slot);
  });
  return totals;
}

std::vector<ClusterDecision> InPlace(const FleetView& fleet, const Totals& totals) {
  std::vector<ClusterDecision> clusters;
  for (const ClusterReplicas& each : totals) {
    ClusterDecision& cluster =
        clusters.emplace_back(ClusterDecision{.name = each.name, .replicas = each.replicas});
    const std::optional<Slot> slot = fleet.Find(each.name);
    if (!slot) continue;
    if (fleet.cluster(*slot).object().summary) cluster.basis = Basis::kSummary;
    if (fleet.cluster(*slot).node_count() > 0) cluster.basis = Basis::kNodes;
  }
  std::ranges::sort(clusters, {}, &ClusterDecision::name);
  return clusters;
}

bool MayGrowPartly(const Request& request) {
  return request.replicas > 0 && !IsComponentSet(request) && request.workload.kind != "Job";
}

void KeepWhatRemains(const FleetView& fleet, const Request& request, Decision& decision) {
  const Totals remaining = WhatRemains(fleet, request, request.previous);
  if (remaining != request.previous) decision.partial = InPlace(fleet, remaining);
}

void GrowPartly(Evaluation& eval, std::span<const AffinityGroup> groups, const Totals& previous,
                std::int64_t most, Decision& decision, std::vector<detail::Addition>* additions) {
  const Request& request = eval.request;
  const Totals remaining =
      WhatRemains(eval.fleet, request, eval.running != nullptr ? eval.running->staying : previous);

  // A group that has all of the running replicas beats one that does not; then the fullest wins.
  FilledGroup best = Fill(eval, groups.empty() ? nullptr : &groups.front(), remaining, most);
  for (const AffinityGroup& group : groups.subspan(groups.empty() ? 0 : 1)) {
    FilledGroup other = Fill(eval, &group, remaining, most);
    if (SumOf(other.outside) == 0 && (SumOf(best.outside) > 0 || other.replicas > best.replicas))
      best = std::move(other);
  }

  Decision filled;
  std::vector<detail::Addition> added;
  ReportPlacement(*best.attempt, filled, additions != nullptr ? &added : nullptr);
  std::ranges::move(InPlace(eval.fleet, best.outside), std::back_inserter(filled.clusters));
  const Totals totals = TotalsOf(filled);
  if (IsDivided(request) && SumOf(totals) < request.replicas && SumOf(totals) > SumOf(remaining))
    decision.failure->shortfall = request.replicas - SumOf(totals);
  if (std::ranges::is_permutation(totals, previous) ||
      SumOf(totals) > std::max(most, SumOf(remaining)))
    return;

  decision.partial = std::move(filled.clusters);
  decision.unchecked = std::move(filled.unchecked);
  for (const std::string& warning : filled.warnings) AddWarning(decision, warning);
  if (best.group != nullptr) decision.affinity_name = best.group->name;
  if (additions != nullptr) *additions = std::move(added);
}

}  // namespace placement
