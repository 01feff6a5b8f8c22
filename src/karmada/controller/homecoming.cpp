#include "src/karmada/controller/homecoming.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

#include "placement/whatif.hpp"
#include "src/core/model/template_change.hpp"
#include "src/core/model/text.hpp"

namespace placement::controller {
namespace {

bool IsReadyIn(const Request& binding, const ClusterReplicas& share) {
  const auto status = std::ranges::find(binding.statuses, share.name, &MemberStatus::cluster);
  return share.replicas == 0 ||
         (status != binding.statuses.end() && status->ready.value_or(0) >= share.replicas);
}

// A replica that moves starts anew, so it must have no data to leave behind and no work to lose.
bool IsStateless(const Request& binding) {
  return binding.pod && !HasOnlyFigures(binding) && binding.components.empty() &&
         !binding.pod_group && binding.workload.kind != "Job" &&
         !binding.pod->spec.claims.keeps_data();
}

std::ptrdiff_t PositionOfGroup(const Request& binding, const std::string& name) {
  const std::vector<AffinityGroup>& groups = binding.placement.cluster_affinities;
  return std::ranges::find(groups, name, &AffinityGroup::name) - groups.begin();
}

}  // namespace

Homecoming::Homecoming(Scheduler& scheduler, const ControllerOptions& options, DecideOptions decide)
    : scheduler_(scheduler),
      decide_(std::move(decide)),
      budget_(options.rebalance_moves),
      period_(options.rebalance_period) {
  decide_.reserve_partial = false;
}

bool Homecoming::Watch(Time now) {
  if (budget_ == 0) return false;
  const Snapshot fleet = scheduler_.cache().GetSnapshot();
  std::erase_if(clusters_, [&](const auto& each) { return !fleet.FindCluster(each.first); });
  const auto fields = [](const Taint& it) { return std::tie(it.key, it.value, it.effect); };
  for (const ClusterInfo& each : fleet.Clusters()) {
    const Cluster& cluster = each.object();
    const bool ready = cluster.ready && !cluster.deleting;
    const auto [known, is_new] = clusters_.try_emplace(cluster.name);
    if (is_new || known->second.ready != ready ||
        !std::ranges::equal(known->second.taints, cluster.taints, {}, fields, fields))
      known->second = {ready, cluster.taints, now + period_};
  }
  if (now < next_round_) return false;
  next_round_ = now + period_ / 10;
  return true;
}

std::int64_t Homecoming::Plan(std::span<Candidate> candidates, Time now) {
  while (!spent_.empty() && spent_.front().first + period_ <= now) spent_.pop_front();
  std::int64_t left = budget_;
  for (const auto& entry : spent_) left -= entry.second;
  if (left <= 0) return 0;

  const Snapshot fleet = scheduler_.cache().GetSnapshot();
  std::map<std::string, Candidate*> leaving;  // By binding.
  for (Candidate& each : candidates) {
    if (MayMove(each, now) && WouldGoHome(fleet, each, now))
      leaving.emplace(FullName(each.binding->binding.value_or(ObjectRef())), &each);
  }
  if (leaving.empty()) return 0;

  // What-if puts the most useful moves first, and finds sound steps for those beyond the budget.
  const auto may_move = [&](const Request& each) {
    return each.binding && leaving.contains(FullName(*each.binding));
  };
  const Result<WhatIfResult> result =
      WhatIf(scheduler_.engine(), fleet,
             {.rebalance = true, .max_moves = left, .may_move = may_move, .decide = decide_});
  if (!result.ok()) return 0;
  std::int64_t moved = 0;
  for (const BindingOutcome& outcome : result->main.bindings) {
    Candidate& candidate = *leaving.at(FullName(outcome.decision.request));
    const Request& binding = *candidate.binding;
    Migration migration{binding.previous, TotalsAfter(outcome.decision, binding),
                        outcome.decision.affinity_name};
    const Totals overlap = migration.Overlap();
    const std::int64_t added = SumOf(overlap) - SumOf(migration.from);
    if (!SameTotals(outcome.before, binding.previous) || added == 0 || moved + added > left ||
        !AreSteady(overlap, now) || !Reserve(binding, overlap))
      continue;
    moved += added;
    candidate.record->goes_whole_way = moved < left;
    candidate.record->deadline.reset();
    candidate.migration = std::move(migration);
  }
  spent_.emplace_back(now, moved);
  return moved;
}

bool Homecoming::AreSteady(const Totals& totals, Time now) const {
  return std::ranges::all_of(totals, [&](const ClusterReplicas& each) {
    const auto found = clusters_.find(each.name);
    return found != clusters_.end() && found->second.ready && found->second.steady_at <= now;
  });
}

bool Homecoming::MayMove(const Candidate& candidate, Time now) const {
  const Request& binding = *candidate.binding;
  return now >= candidate.record->rest_until && IsStateless(binding) && binding.replicas > 0 &&
         binding.evicting_from.empty() && AreSteady(binding.previous, now) &&
         std::ranges::all_of(binding.previous, std::bind_front(IsReadyIn, std::cref(binding)));
}

bool Homecoming::WouldGoHome(const Snapshot& fleet, const Candidate& candidate, Time now) const {
  std::optional<Time>& reviewed_at = candidate.record->reviewed_at;
  const auto has_recovered = [&](const Standing& cluster) {
    return cluster.ready && cluster.steady_at <= now && cluster.steady_at > reviewed_at;
  };
  const std::ptrdiff_t group =
      PositionOfGroup(*candidate.binding, candidate.binding->observed_affinity);
  if (group == 0 &&
      std::ranges::none_of(clusters_, [&](const auto& each) { return has_recovered(each.second); }))
    return false;
  Request fresh = *candidate.binding;
  fresh.fresh = true;
  const Decision decision = scheduler_.engine().Decide(fleet, fresh, decide_);
  if (!decision.scheduled() || !AreSteady(TotalsOf(decision), now)) return false;
  const auto regains = [&](const ClusterDecision& each) {
    return has_recovered(clusters_.at(each.name)) &&
           each.replicas > ReplicasOn(fresh.previous, each.name);
  };
  if (PositionOfGroup(fresh, decision.affinity_name) < group ||
      std::ranges::any_of(decision.clusters, regains))
    return true;
  reviewed_at = now;
  return false;
}

// The plan may count on room that other moves have yet to free, and on the old replicas being gone.
// This asks for the new replicas beside all that runs now.
bool Homecoming::Reserve(const Request& binding, const Totals& overlap) {
  Request request = binding;
  request.replicas = static_cast<std::int32_t>(SumOf(overlap));
  request.observed_affinity.clear();
  request.rolling_update.reset();
  request.placement = {.cluster_affinity = ClusterAffinity(),
                       .cluster_tolerations = binding.placement.cluster_tolerations};
  for (const auto& [name, replicas] : overlap) {
    request.placement.cluster_affinity->cluster_names.push_back(name);
    request.placement.replica_limits.push_back({{.cluster_names = {name}}, replicas, replicas});
  }
  const Ticket ticket = scheduler_.Schedule(request, decide_);
  const bool buys_nodes = std::ranges::any_of(
      ticket.decision.clusters, [](const ClusterDecision& each) { return !each.scale_up.empty(); });
  if (ticket.phase == Ticket::Phase::kReserved && !buys_nodes) return true;
  if (ticket.decision.scheduled()) scheduler_.Release(binding.workload);
  return false;
}

bool Homecoming::IsUnderWay(const BindingState& state, const Request& binding) {
  if (!state.migration || state.placement_changed || state.partial || binding.fresh ||
      binding.previous.empty() || !SameTotals(binding.previous, state.migration->Overlap()))
    return false;
  Request after = binding;
  after.previous = state.migration->to;
  return !ReplicasDiffer(after);
}

Homecoming::Progress Homecoming::Follow(const Migration& migration, const Request& binding,
                                        bool is_stuck, Record& record, Time now) const {
  const Snapshot fleet = scheduler_.cache().GetSnapshot();
  // What a cluster last reported stays in the binding after that cluster has gone down.
  const bool are_up = std::ranges::all_of(migration.to, [&](const ClusterReplicas& each) {
    const std::optional<ClusterInfo> cluster = fleet.FindCluster(each.name);
    return cluster && cluster->object().ready;
  });
  const bool are_ready = std::ranges::all_of(
      migration.to, [&](const ClusterReplicas& each) { return IsReadyIn(binding, each); });
  if (!record.deadline) record.deadline = now + period_;
  if (are_up && !are_ready && !is_stuck && now < *record.deadline) return Progress::kWaiting;

  record.deadline.reset();
  if (are_up && are_ready) {
    record.failures = 0;
    if (record.goes_whole_way) record.reviewed_at = now;
    return Progress::kArrived;
  }
  constexpr int kMostDoublings = 7;
  record.failures = std::min(record.failures + 1, kMostDoublings);
  record.rest_until = now + period_ * (1 << record.failures);
  return Progress::kFailed;
}

}  // namespace placement::controller
