#include "src/core/engine/attempt.hpp"

#include <algorithm>

#include "cache/read_ahead.hpp"
#include "cache/room/node_groups.hpp"
#include "src/core/engine/running.hpp"
#include "src/core/engine/ties.hpp"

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

}  // namespace

Attempt::Attempt(Job& job, const AffinityGroup* group)
    : job_(job), group_(group), filters_(job.pipeline, *this) {}

void Attempt::GatherCandidates(std::span<const RowMask> passed) {
  std::size_t count = 0;
  for (const RowMask& rows : passed) count += rows.count();
  candidates_.reserve(count);
  const TieOrder ties(job_.pipeline.ties, job_.request.workload, job_.data.clusters);
  for (std::size_t block = 0; block < passed.size(); ++block) {
    passed[block].ForEach([&](std::size_t row) {
      Candidate& candidate = candidates_.emplace_back();
      candidate.slot = SlotAt(block, row);
      candidate.tie = ties.Of(candidate.slot);
    });
    const ClusterBlock::Flags& flags = job_.fleet.block(block).flags();
    if (job_.pipeline.expanders != nullptr && !(passed[block] & flags.has_groups).empty())
      may_grow_ = true;
    if (may_grow_ || !(passed[block] & flags.has_nodes).empty()) job_.PlanPods();
  }
  for (const Job::Current& current : job_.current) {
    const auto found = std::ranges::lower_bound(candidates_, current.slot, {}, &Candidate::slot);
    if (found == candidates_.end() || found->slot != current.slot) continue;
    found->previous = current.position;
    found->held = job_.request.previous[static_cast<std::size_t>(current.position)].replicas;
  }
  if (!overflow().empty()) AssignTiers(*group_, job_.fleet, passed, candidates_);
}

// The filters are asked about the current clusters again, as if the workload were not on them. So a
// user's filter that spares current clusters closes them just as ours do.
std::vector<Slot> Attempt::FindClosed() {
  std::vector<Slot> slots;
  if (!guards_running() || job_.current.empty()) return slots;
  for (std::size_t block = 0; block < job_.current_rows.size(); ++block) {
    const RowMask& current = job_.current_rows[block];
    if (current.empty()) continue;
    as_newcomer_ = true;
    RowMask refused = current & ~filters_.Run(block, current);
    as_newcomer_ = false;
    if (!refused.empty()) refused = filters_.Run(block, refused);
    as_newcomer_ = true;
    for (auto& [slot, why] : filters_.ExplainRefusals(block, refused)) {
      slots.push_back(slot);
      closed_[slot] = why.reasons.empty() ? why.rejected_by : why.reasons.front();
    }
    as_newcomer_ = false;
  }
  return slots;
}

void Attempt::EstimateRoom() {
  job_.pipeline.room.Call(&RoomEstimator::Estimate, *this, std::span(candidates_));
  if (may_grow_ && !nodes_unlimited_) AddUpcomingRoom();
  for (const Slot slot : FindClosed()) {
    Candidate& closed = *std::ranges::lower_bound(candidates_, slot, {}, &Candidate::slot);
    closed.closed = true;
    closed.room = closed.cap = 0;
  }
  if (!job_.is_set || job_.running == nullptr) return;
  for (Candidate& each : candidates_) {
    if (AddedTo(each) > 0) each.held = 0;
  }
}

std::int32_t Attempt::CeilingOf(const Candidate& candidate) const {
  return candidate.closed ? 0 : job_.pipeline.room.Call(&RoomEstimator::Ceiling, *this, candidate);
}

IdleReplicas Attempt::IdleIn(const Candidate& candidate) const {
  if (job_.running == nullptr || !candidate.current()) return {};
  return job_.running->idle[static_cast<std::size_t>(candidate.previous)];
}

void Attempt::Survey(bool with_room) {
  GatherCandidates(filters_.Run());
  if (with_room && !candidates_.empty()) EstimateRoom();
}

std::int32_t Attempt::AddedTo(const Candidate& candidate) const {
  if (!job_.is_set) return std::max(0, candidate.replicas - candidate.held);
  if (!candidate.current()) return 1;
  const auto position = static_cast<std::size_t>(candidate.previous);
  return job_.running != nullptr && job_.running->replaced[position] ? 1 : 0;
}

bool Attempt::KeepsRunningReplicas() const {
  const Request& request = job_.request;
  std::int64_t lost = 0;
  for (const ClusterReplicas& each : request.previous)
    lost += std::min(each.replicas, request.replicas);
  for (const Candidate* each : chosen_.clusters) lost -= std::min(each->held, each->replicas);
  return lost == 0;
}

detail::Addition Attempt::AdditionTo(const Candidate& candidate, std::size_t shape) const {
  const Replica& replica = job_.replicas[shape];
  return {candidate.slot, &replica, AddedTo(candidate) * replica.count,
          job_.is_set ? 0 : candidate.held};
}

const Trial* Attempt::TrialOn(Slot cluster) const {
  const auto found = trials_.find(cluster);
  return found != trials_.end() ? &found->second : nullptr;
}

Trial& Attempt::StartTrial(Slot cluster) {
  const auto unseen = unseen_.find(cluster);
  return trials_.try_emplace(cluster, job_, cluster, unseen != unseen_.end() ? unseen->second : 0)
      .first->second;
}

Trial& Attempt::RestartTrial(Slot cluster) {
  trials_.erase(cluster);
  return StartTrial(cluster);
}

// The estimator counts upcoming nodes along with real ones. Without those, they come on top of the
// summary.
void Attempt::AddUpcomingRoom() {
  for (Candidate& each : candidates_) {
    if (!HasGroups(each.slot) || HasRealNodes(each.slot) ||
        (job_.request.replicas == 0 && !job_.is_set))
      continue;
    if (detail::SeesAllNodes(job_.data.clusters[each.slot])) {
      each.room = each.cap = 0;
      each.basis = Basis::kNodes;
    }
    unseen_[each.slot] = each.cap;
    const std::int64_t ceiling = CeilingOf(each);
    NodeRoom upcoming{ceiling, ceiling};
    for (std::size_t shape = 0; shape < job_.replicas.size(); ++shape) {
      const std::int32_t count = job_.replicas[shape].count;
      if (count == 0) continue;
      const NodeRoom nodes = RoomOnNodes(each.slot, shape, {});
      upcoming = {std::min(upcoming.room, nodes.room / count),
                  std::min(upcoming.cap, nodes.cap / count)};
    }
    each.room = static_cast<std::int32_t>(std::min(ceiling, each.room + upcoming.room));
    each.cap = static_cast<std::int32_t>(std::min(ceiling, each.cap + upcoming.cap));
  }
}

bool Attempt::HasGroups(Slot cluster) const {
  return may_grow_ &&
         job_.data.clusters.block(BlockOf(cluster)).flags.has_groups.Test(RowOf(cluster));
}

bool Attempt::HasRealNodes(Slot cluster) const {
  return job_.data.clusters.block(BlockOf(cluster)).flags.has_nodes.Test(RowOf(cluster));
}

const ClusterAffinity* Attempt::affinity() const {
  if (group_ != nullptr) return &group_->affinity;
  const std::optional<ClusterAffinity>& only = job_.request.placement.cluster_affinity;
  return only ? &*only : nullptr;
}

std::span<const NamedAffinity> Attempt::overflow() const {
  if (group_ == nullptr || !job_.request.IsWorkload()) return {};
  return group_->overflow;
}

RowMask Attempt::current(std::size_t block) const {
  return as_newcomer_ || job_.current_rows.empty() ? RowMask() : job_.current_rows[block];
}

bool Attempt::reverses_ties() const {
  return job_.pipeline.ties == Ties::kKarmada && KarmadaReversesTies(job_.request.uid);
}

Cycle::NodeRoom Attempt::RoomOnNodes(Slot cluster, std::size_t replica,
                                     const Selector& among) const {
  if (!HasNodes(cluster)) return {};
  if (nodes_unlimited_) return {INT64_MAX, INT64_MAX};
  const detail::ClusterTable& clusters = job_.data.clusters;
  if (2 * candidates_.size() > clusters.slot_count())
    detail::ReadAheadOfCluster(clusters, cluster, job_.fleet.interner());
  const NodeFilters filters(job_.plan(replica), job_.fleet.cluster(cluster));
  const bool weighed = candidates_.size() > 1 || job_.is_set || job_.explains;
  return weighed ? filters.Room(among, job_.splitter)
                 : filters.RoomUpTo(among, std::max(job_.request.replicas, 1));
}

Limit Attempt::LimitOnNodes(Slot cluster, std::size_t replica) const {
  if (!HasNodes(cluster)) return {};
  return NodeFilters(job_.plan(replica), job_.fleet.cluster(cluster)).WhatLimits();
}

Limit Attempt::LimitOf(const Candidate& candidate) const {
  if (proposing_) return {};
  if (candidate.closed) return {closed_.at(candidate.slot)};
  const Trial* trial = TrialOn(candidate.slot);
  if (job_.pipeline.repairer.plugin != nullptr && trial != nullptr && trial->stuck() != nullptr) {
    if (Limit limit = trial->stuck()->WhatLimits(); !limit.cause.empty()) return limit;
  }
  if (HasGroups(candidate.slot) && !HasRealNodes(candidate.slot) &&
      candidate.basis == Basis::kNodes && candidate.cap < CeilingOf(candidate)) {
    const Limit limit = LimitOnNodes(candidate.slot, 0);
    return limit.cause.empty() ? Limit{"no nodes"} : limit;
  }
  return job_.pipeline.room.Call(&RoomEstimator::LimitOf, *this, candidate);
}

void Attempt::ForEach(std::size_t count, std::size_t rows,
                      const std::function<void(std::size_t)>& work) const {
  job_.splitter.ForEach(count, rows, work);
}

}  // namespace placement
