#include "src/core/engine/attempt.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <boost/container/small_vector.hpp>
#include <numeric>
#include <tuple>
#include "cache/room/node_groups.hpp"
#include "src/core/engine/remedies/scale_ups.hpp"
#include "src/core/engine/running.hpp"
#include "src/core/engine/ties.hpp"
#include "src/core/model/totals.hpp"

namespace placement {
namespace {

// A cluster's tier is 0 if it matches the group itself, or else that of the first overflow affinity
// that it matches.
void AssignTiers(const AffinityGroup& group, const FleetView& fleet,
                 std::span<const RowMask> passed, std::span<Candidate> candidates) {
  std::vector<RowMask> left(passed.begin(), passed.end());
  for (std::size_t tier = 0; tier <= group.overflow.size(); ++tier) {
    const ClusterMatcher matcher(tier == 0 ? group.affinity : group.overflow[tier - 1].affinity,
                                 fleet);
    for (std::size_t block = 0; block < left.size(); ++block) {
      const RowMask matched = matcher.Select(fleet.block(block), left[block]);
      left[block] &= ~matched;
      if (tier == 0) continue;
      matched.ForEach([&](std::size_t row) {
        std::ranges::lower_bound(candidates, SlotAt(block, row), {}, &Candidate::slot)->tier =
            static_cast<std::int16_t>(tier);
      });
    }
  }
}

std::vector<RowMask> FilterNamed(const ClusterFilters& filters, const Evaluation& eval) {
  std::vector<RowMask> passed(eval.fleet.block_count());
  for (const std::string& name : eval.request.only_in) {
    if (const std::optional<Slot> slot = eval.fleet.Find(name))
      passed[BlockOf(*slot)] |= filters.Run(BlockOf(*slot), RowMask::Of(RowOf(*slot)));
  }
  return passed;
}

}  // namespace

Attempt::Attempt(Evaluation& eval, const AffinityGroup* group, Depth depth)
    : eval(eval), group(group), depth(depth), filters_(eval.pipeline, context_) {}

bool Attempt::Filter() {
  const std::vector<RowMask> passed =
      eval.request.only_in.empty() ? filters_.Run() : FilterNamed(filters_, eval);
  std::size_t count = 0;
  for (const RowMask& rows : passed) count += rows.count();
  candidates.resize(count);
  Candidate* next = candidates.data();
  const TieOrder ties(eval.pipeline.ties, eval.request.workload, eval.data.clusters);
  for (std::size_t block = 0; block < passed.size(); ++block) {
    passed[block].ForEach([&](std::size_t row) {
      next->slot = SlotAt(block, row);
      next++->tie = ties.Of(SlotAt(block, row));
    });
    const ClusterBlock::Flags& flags = eval.fleet.block(block).flags();
    if (eval.pipeline.grows() && !(passed[block] & flags.has_groups).empty()) may_grow_ = true;
    const RowMask with_nodes =
        passed[block] & (may_grow_ ? flags.has_nodes | flags.has_groups : flags.has_nodes);
    if (eval.pods.variant_count() > 1) {
      with_nodes.ForEach([&](std::size_t row) { eval.PlanPods(SlotAt(block, row)); });
    } else if (!with_nodes.empty()) {
      eval.PlanPods(SlotAt(block, 0));
    }
  }
  for (const Evaluation::Current& current : eval.current) {
    Candidate* found = Find(current.slot);
    if (found == nullptr) continue;
    found->previous = current.position;
    found->held = eval.request.previous[static_cast<std::size_t>(current.position)].replicas;
  }
  if (!context_.overflow().empty()) AssignTiers(*group, eval.fleet, passed, candidates);
  return !candidates.empty();
}

Candidate& Attempt::CountOnly(Slot cluster, bool may_grow) {
  CountInFull();
  may_grow_ = may_grow && eval.pipeline.grows() && eval.data.clusters[cluster].has_groups();
  if (HasNodes(cluster)) eval.PlanPods(cluster);
  return candidates.emplace_back(Candidate{.slot = cluster});
}

void Attempt::EstimateRoom() {
  if (eval.pods.variant_count() > 1) {
    EstimateByVariant();
  } else {
    eval.pipeline.room.Call(&RoomEstimator::Estimate, context_, std::span(candidates));
  }
  if (may_grow_ && depth == Depth::kNodes) AddUpcomingRoom();
  if (eval.pods.fixes_any_count()) RequireFixedCounts();
  if (!eval.arranged.empty()) KeepToArranged();
  std::ignore = FindClosed();
  for (const auto& [name, why] : eval.request.closed) {
    const std::optional<Slot> slot = eval.fleet.Find(name);
    if (slot && Find(*slot) != nullptr) closed_[*slot] = why;
  }
  for (const auto& entry : closed_) {
    Candidate& closed = *Find(entry.first);
    closed.closed = true;
    closed.room = closed.cap = 0;
  }
  if (!eval.is_set || eval.running == nullptr) return;
  for (Candidate& each : candidates) {
    if (AddedTo(each) > 0) each.held = 0;
  }
}

void Attempt::EstimateByVariant() {
  // The candidates are sorted by variant, by counting, and go back to their places afterwards.
  const PodSets& pods = eval.pods;
  std::vector<std::size_t> starts(pods.variant_count() + 1);
  for (const Candidate& each : candidates) ++starts[pods.VariantOf(each.slot) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Candidate> sorted(candidates.size());
  std::vector<std::size_t> next = starts;
  for (const Candidate& each : candidates) sorted[next[pods.VariantOf(each.slot)]++] = each;

  std::size_t doubtful = 0;
  for (std::size_t variant = 0; variant < pods.variant_count(); ++variant) {
    const std::span alike =
        std::span(sorted).subspan(starts[variant], starts[variant + 1] - starts[variant]);
    if (alike.empty()) continue;
    Context& context = variant_contexts_.try_emplace(variant, *this, variant).first->second.context;
    eval.pipeline.room.Call(&RoomEstimator::Estimate, context, alike);
    if (!pods.variant(variant).unchecked.empty()) doubtful += alike.size();
    if (const Limit& refusal = pods.variant(variant).refusal; !refusal.cause.empty()) {
      for (const Candidate& each : alike) closed_[each.slot] = refusal;
    }
  }
  next = starts;
  for (Candidate& each : candidates) each = sorted[next[pods.VariantOf(each.slot)]++];
  if (doubtful == 0 || doubtful == candidates.size()) return;
  for (Candidate& each : candidates)
    each.doubtful = !pods.variant(pods.VariantOf(each.slot)).unchecked.empty();
}

void Attempt::KeepToArranged() {
  for (Candidate& each : candidates) {
    std::int32_t units = 0;
    for (const detail::Addition& added : eval.arranged) {
      if (added.cluster == each.slot && added.count > 0) units = added.count / added.replica->count;
    }
    each.room = std::min(each.room, units);
    each.cap = std::min(each.cap, units);
  }
}

// A cluster whose count is fixed takes any share if that count fits, and otherwise takes none.
void Attempt::RequireFixedCounts() {
  for (Candidate& each : candidates) {
    const PodRewriter::Outcome::Count* count = FixedCountIn(each.slot);
    if (count == nullptr) continue;
    const std::int64_t fit = std::int64_t{each.held} + each.cap;
    if (fit >= count->replicas) {
      each.cap = kUnlimited;
    } else {
      closed_.try_emplace(
          each.slot, Limit{count->cause, fmt::format("it sets the count to {}, and only {} fit",
                                                     count->replicas, fit)});
    }
  }
}

const PodRewriter::Outcome::Count* Attempt::FixedCountIn(Slot cluster) const {
  const auto& count = eval.pods.variant(eval.pods.VariantOf(cluster)).count;
  return count ? &*count : nullptr;
}

const Context& Attempt::EstimatedIn(Slot cluster) const {
  const auto found = variant_contexts_.find(eval.pods.VariantOf(cluster));
  return found != variant_contexts_.end() ? found->second.context : context_;
}

// The estimator counts upcoming nodes along with real ones. Without those, they come on top of the
// summary.
void Attempt::AddUpcomingRoom() {
  for (Candidate& each : candidates) {
    if (!HasGroups(each.slot) || HasRealNodes(each.slot) ||
        (eval.request.replicas == 0 && !eval.is_set))
      continue;
    if (detail::SeesAllNodes(eval.data.clusters[each.slot])) {
      each.room = each.cap = 0;
      each.basis = Basis::kNodes;
    }
    unseen_[each.slot] = each.cap;
    const std::int64_t ceiling = CeilingOf(each);
    Cycle::NodeRoom upcoming{ceiling, ceiling};
    for (std::size_t shape = 0; shape < eval.pods.size(); ++shape) {
      const std::int32_t count = eval.pods.In(each.slot)[shape].count;
      if (count == 0) continue;
      const Cycle::NodeRoom nodes = context_.RoomOnNodes(each.slot, shape, {});
      upcoming = {std::min(upcoming.room, nodes.room / count),
                  std::min(upcoming.cap, nodes.cap / count)};
    }
    each.room = static_cast<std::int32_t>(std::min(ceiling, each.room + upcoming.room));
    each.cap = static_cast<std::int32_t>(std::min(ceiling, each.cap + upcoming.cap));
  }
}

// The filters are asked about the current clusters again, as if the workload were not on them. So a
// user's filter that spares current clusters closes them just as ours do.
std::vector<Slot> Attempt::FindClosed() {
  std::vector<Slot> slots;
  if (!eval.pipeline.guards_running || eval.current.empty()) return slots;
  const Context newcomer = ContextFor(Context::Purpose::kAsNewcomer);
  const ClusterFilters strict(filters_, newcomer);
  for (std::size_t block = 0; block < eval.current_rows.size(); ++block) {
    const RowMask& current = eval.current_rows[block];
    if (current.empty()) continue;
    const RowMask spared = filters_.Run(block, current & ~strict.Run(block, current));
    for (auto& [slot, why] : strict.ExplainRefusals(block, spared)) {
      slots.push_back(slot);
      closed_[slot] = {why.reasons.empty() ? why.rejected_by : why.reasons.front()};
    }
  }
  return slots;
}

void Attempt::Score() {
  score_columns = ScoreClusters(eval.pipeline, context_, candidates);
  if (eval.request.placement.by_price && !PreferCheapest(eval, candidates))
    warnings.emplace_back("no cluster has a price, so the roomiest is filled first");
}

std::optional<Failure> Attempt::Propose() {
  const Pipeline& pipeline = eval.pipeline;
  Context context =
      ContextFor(pipeline.repairs() ? Context::Purpose::kPropose : Context::Purpose::kDecide);
  if (auto failure =
          pipeline.selector.Call(&ClusterSelector::Select, context, std::span(candidates), chosen))
    return failure;
  return pipeline.divider.Call(&ReplicaDivider::Divide, context, chosen);
}

std::optional<Failure> Attempt::Repair(bool proposed) {
  return eval.pipeline.repairer.Call(&PlacementRepairer::Repair, context_, std::span(candidates),
                                     proposed, chosen);
}

bool Attempt::IsShortOfRoom() const {
  std::int64_t holdings = 0;
  for (const Candidate& each : candidates) holdings += std::int64_t{each.held} + each.cap;
  return holdings < eval.units();
}

bool Attempt::TryRepair() {
  eval.splitter.CheckDeadline();
  if (IsShortOfRoom()) return false;
  const std::size_t earlier_warnings = warnings.size();
  Context context = ContextFor(Context::Purpose::kPropose);
  const bool found = !eval.pipeline.repairer.Call(&PlacementRepairer::Repair, context,
                                                  std::span(candidates), false, chosen);
  warnings.resize(earlier_warnings);
  return found;
}

// Karmada deletes a workload's objects from a cluster that its binding no longer lists. So clusters
// with no replicas stay listed if the workload is scaled to zero, or if nothing else changes.
void Attempt::KeepEmptyClusters() {
  const auto is_unchanged = [](const Candidate* each) { return each->replicas == each->held; };
  if (eval.request.replicas > 0 && (SumOf(eval.request.previous) != eval.request.replicas ||
                                    !std::ranges::all_of(chosen.clusters, is_unchanged))) {
    return;
  }
  for (Candidate& each : candidates) {
    if (!each.current() || (each.held > 0 && eval.request.replicas > 0)) continue;
    each.replicas = 0;
    chosen.clusters.push_back(&each);
  }
}

void Attempt::KeepThoseInUse() {
  const Request& request = eval.request;
  // These go to the chosen clusters without a count. To Karmada, one component is no set.
  const bool uncounted = !request.IsWorkload() ||
                         (request.components.size() > 1 && !request.groups) ||
                         (eval.is_set && eval.pipeline.repairs());
  std::vector<Candidate*>& clusters = chosen.clusters;
  if (!uncounted) {
    std::erase_if(clusters, [](const Candidate* each) { return each->replicas == 0; });
    if (eval.pipeline.guards_running && !eval.current.empty()) KeepEmptyClusters();
  }
  std::ranges::sort(clusters,
                    [](const Candidate* a, const Candidate* b) { return RanksBefore(*a, *b); });
}

// Returns whether every share fitted.
bool Attempt::TryOnNodes() {
  struct Task {
    Candidate* cluster;
    Trial* trial;
    std::int32_t fitted = 0;
  };
  boost::container::small_vector<Task, 16> tasks;
  std::size_t rows = 0;
  for (Candidate* cluster : chosen.clusters) {
    if (AddedTo(*cluster) == 0 || !HasNodes(cluster->slot)) continue;
    tasks.push_back({cluster, &StartTrial(cluster->slot)});
    rows += eval.data.clusters[cluster->slot].node_count();
  }
  eval.splitter.ForEach(tasks.size(), rows, [&](std::size_t i) {
    tasks[i].fitted = tasks[i].trial->Fit(AddedTo(*tasks[i].cluster));
  });
  bool all_fitted = true;
  for (const Task& task : tasks) {
    if (task.fitted == AddedTo(*task.cluster)) continue;
    task.cluster->cap = FixedCountIn(task.cluster->slot) != nullptr ? 0 : task.fitted;
    if (task.trial->gave_up()) eval.has_given_up = true;
    all_fitted = false;
  }
  return all_fitted;
}

void Attempt::SpareVictims() {
  for (const Candidate* each : chosen.clusters) {
    const auto trial = trials_.find(each->slot);
    if (trial != trials_.end() && AddedTo(*each) > 0) trial->second.SpareVictims(AddedTo(*each));
  }
}

bool Attempt::SettleCap(Candidate& cluster, std::int32_t most) {
  if (cluster.cap == 0 || eval.is_set || eval.pods.empty() || !HasRealNodes(cluster.slot) ||
      FixedCountIn(cluster.slot) != nullptr)
    return false;
  const bool count_is_exact =
      eval.pods.size() == 1 && !eval.request.exclusive &&
      eval.pods.In(cluster.slot).front().pod_class->claims.empty() &&
      !NodeFilters(eval.plan(cluster.slot, 0), eval.fleet.cluster(cluster.slot)).coupled();
  if (count_is_exact) return false;
  const std::int32_t tried = std::min(std::min(cluster.cap, most - 1) + 1, CeilingOf(cluster));
  const std::int32_t fitted = StartTrial(cluster.slot).Fit(tried);
  if (fitted == tried || fitted >= cluster.cap) return false;
  cluster.cap = fitted;
  return true;
}

Candidate* Attempt::Find(Slot cluster) {
  const auto found = std::ranges::lower_bound(candidates, cluster, {}, &Candidate::slot);
  return found != candidates.end() && found->slot == cluster ? &*found : nullptr;
}

std::int32_t Attempt::CeilingOf(const Candidate& candidate) const {
  return candidate.closed ? 0
                          : eval.pipeline.room.Call(&RoomEstimator::Ceiling,
                                                    EstimatedIn(candidate.slot), candidate);
}

std::int32_t Attempt::AddedTo(const Candidate& candidate) const {
  if (!eval.is_set) {
    if (candidate.replicas <= candidate.held) return 0;
    const PodRewriter::Outcome::Count* count = FixedCountIn(candidate.slot);
    return std::max(0, (count != nullptr ? count->replicas : candidate.replicas) - candidate.held);
  }
  if (!candidate.current()) return 1;
  const auto position = static_cast<std::size_t>(candidate.previous);
  return eval.running != nullptr && eval.running->replaced[position] ? 1 : 0;
}

bool Attempt::KeepsRunningReplicas() const {
  const Request& request = eval.request;
  std::int64_t lost = 0;
  for (const ClusterReplicas& each : request.previous)
    lost += std::min(each.replicas, request.replicas);
  for (const Candidate* each : chosen.clusters) lost -= std::min(each->held, each->replicas);
  return lost == 0;
}

detail::Addition Attempt::AdditionTo(const Candidate& candidate, std::size_t shape) const {
  const Replica& replica = eval.pods.In(candidate.slot)[shape];
  return {candidate.slot, &replica, AddedTo(candidate) * replica.count,
          eval.is_set ? 0 : candidate.held};
}

const Trial* Attempt::TrialOn(Slot cluster) const {
  const auto found = trials_.find(cluster);
  return found != trials_.end() ? &found->second : nullptr;
}

Trial& Attempt::StartTrial(Slot cluster) {
  return trials_.try_emplace(cluster, NewTrial(cluster)).first->second;
}

Trial Attempt::NewTrial(Slot cluster) const {
  const auto unseen = unseen_.find(cluster);
  return {eval, cluster, unseen != unseen_.end() ? unseen->second : 0};
}

bool Attempt::HasGroups(Slot cluster) const {
  return may_grow_ &&
         eval.data.clusters.block(BlockOf(cluster)).flags.has_groups.Test(RowOf(cluster));
}

bool Attempt::HasRealNodes(Slot cluster) const {
  return eval.data.clusters.block(BlockOf(cluster)).flags.has_nodes.Test(RowOf(cluster));
}

Limit Attempt::LimitOf(const Candidate& candidate) const {
  if (const auto found = closed_.find(candidate.slot); found != closed_.end()) return found->second;
  const Trial* trial = TrialOn(candidate.slot);
  if (const auto& exclusive = eval.request.exclusive;
      exclusive && trial != nullptr && candidate.cap < candidate.room)
    return {"exclusive topology",
            "each group of pods needs a value of " + exclusive->node_label + " to itself"};
  if (eval.pipeline.repairs() && trial != nullptr && trial->stuck() != nullptr) {
    if (Limit limit = trial->stuck()->WhatLimits(); !limit.cause.empty()) return limit;
  }
  if (HasGroups(candidate.slot) && !HasRealNodes(candidate.slot) &&
      candidate.basis == Basis::kNodes && candidate.cap < CeilingOf(candidate)) {
    const Limit limit = context_.LimitOnNodes(candidate.slot, 0);
    return limit.cause.empty() ? Limit{"no nodes"} : limit;
  }
  return eval.pipeline.room.Call(&RoomEstimator::LimitOf, EstimatedIn(candidate.slot), candidate);
}

}  // namespace placement
