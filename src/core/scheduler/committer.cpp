// Commits are optimistic. The units are decided on a private fork, with no lock on the cache. If
// the cache has not moved meanwhile, that fork is published as it is. Otherwise each decision is
// checked against the latest fleet under the write lock, which takes microseconds because it
// neither searches nor calls an extender. The units before the first that no longer holds are
// published, and the rest are decided again outside the lock.
//
// Other commits could beat a slow decision for ever. So after two conflicts in a row, a commit
// takes the turn to publish before it decides. That makes other commits wait, but never
// Cache::Apply.

#include "src/core/scheduler/committer.hpp"

#include <algorithm>
#include <set>
#include <vector>
#include "cache/binding_table.hpp"
#include "cache/room/pending_pods.hpp"
#include "src/core/engine/cycle.hpp"

namespace placement {

namespace {

using detail::Access;

constexpr int kConflictsBeforeTakingTurn = 2;
constexpr int kMostConflicts = 16;

// Takes the unit's room in the fork or, if it needs victims, only nominates its nodes.
void PlaceOrNominate(const Placer& placer, Fork& fork, std::span<const Request> requests,
                     const Unit& unit, bool recheck, std::span<Decision> decisions) {
  if (!placer.options.preempt) return placer.Place(fork, requests, unit, recheck, decisions);
  Fork scratch = fork;
  placer.Place(scratch, requests, unit, recheck, decisions);
  const bool has_victims = HasVictims(unit, decisions);
  if (!has_victims) fork = scratch;
  for (const std::size_t i : unit.members) {
    if (IsUndecided(decisions[i])) continue;
    if (!decisions[i].scheduled()) {
      DropHopelessNomination(Access::Data(fork), requests[i]);
    } else if (has_victims) {
      NominateDecision(placer.pipeline, Access::Data(fork), requests[i], decisions[i]);
    }
  }
}

// Seating pending pods scans nodes, so a check seats only the clusters that the units use.
void LeaveOthersUnseated(const Committer::Call& call, std::span<const Unit> units,
                         detail::FleetData& fleet) {
  if (!fleet.unseated) return;
  std::set<Slot> used;
  const auto add = [&](const std::string& name) {
    const std::optional<Slot> slot = fleet.clusters.Find(name);
    if (slot && fleet.unseated->contains(*slot)) used.insert(*slot);
  };
  for (const Unit& unit : units) {
    for (const std::size_t i : unit.members) {
      if (!call.decisions[i].takes_room()) continue;
      for (const ClusterReplicas& each : call.requests[i].previous) add(each.name);
      for (const ClusterDecision& each : *call.decisions[i].placement()) add(each.name);
    }
  }
  fleet.unseated = Cow(std::move(used));
}

void Fail(const Committer::Call& call, std::span<const Unit> units, const Failure& failure) {
  for (const Unit& unit : units) {
    for (const std::size_t i : unit.members) Withdraw(call.decisions[i], failure);
  }
}

}  // namespace

bool HasVictims(const Unit& unit, std::span<const Decision> decisions) {
  return std::ranges::any_of(unit.members, [&](std::size_t i) {
    return std::ranges::any_of(decisions[i].clusters,
                               [](const ClusterDecision& each) { return !each.preempt.empty(); });
  });
}

Committer::Committed Committer::Commit(const Call& call, std::span<const Unit> units) {
  const Placer placer{services_.pipeline, services_.parallelizer, call.options, /*for_cache=*/true};
  const auto take_turn = [&] { return turn_.Lock({""}, call.options.deadline); };
  for (int conflicts = 0; conflicts < kMostConflicts; ++conflicts) {
    const bool is_starving = conflicts >= kConflictsBeforeTakingTurn;
    const std::optional<WorkloadLocks::Guard> early_turn = is_starving ? take_turn() : std::nullopt;
    const Snapshot base = services_.GetSnapshot();
    Fork fork(base);
    for (const Unit& unit : units)
      PlaceOrNominate(placer, fork, call.requests, unit, call.has_earlier || conflicts > 0,
                      call.decisions);
    if (Access::Data(fork).version == base.version())
      return {units.size(), call.grouped ? cycle_.LockPermits() : std::unique_lock<std::mutex>()};

    const std::optional<WorkloadLocks::Guard> turn = early_turn ? std::nullopt : take_turn();
    if (!early_turn && !turn) {
      Fail(call, units,
           {FailureReason::kDeadlineExceeded, call.options.deadline.status().ToString()});
      return {units.size()};
    }
    Committed committed{.permits =
                            call.grouped ? cycle_.LockPermits() : std::unique_lock<std::mutex>()};
    committed.count = Publish(call, units, base, fork);
    if (committed.count > 0) return committed;
  }
  Fail(call, units.first(1), Conflict());
  return {1};
}

// Returns how many of the units, from the first, still hold. Only those are published.
std::size_t Committer::Publish(const Call& call, std::span<const Unit> units, const Snapshot& base,
                               const Fork& decided) {
  std::vector<std::string> keys;
  for (const Unit& unit : units) {
    for (const std::size_t i : unit.members)
      keys.push_back(detail::WorkloadKey(call.requests[i].workload));
  }
  std::size_t holding = units.size();
  services_.Transact(keys, [&](const Snapshot& latest) {
    if (&Access::Data(latest) == &Access::Data(base)) return decided;
    const Placer checker{
        services_.pipeline,
        services_.parallelizer,
        {.preempt = call.options.preempt, .reserve_partial = call.options.reserve_partial},
        /*for_cache=*/true,
        /*only_checks=*/true};
    Fork fork(latest);
    LeaveOthersUnseated(call, units, Access::Data(fork));
    for (holding = 0; holding < units.size(); ++holding) {
      PlaceOrNominate(checker, fork, call.requests, units[holding], true, call.decisions);
      const auto conflicts = [&](std::size_t i) {
        return call.decisions[i].failure &&
               call.decisions[i].failure->reason == FailureReason::kConflict;
      };
      if (std::ranges::any_of(units[holding].members, conflicts)) break;
    }
    detail::UnseatAll(Access::Data(fork));
    Access::Data(fork).unseated = Access::Data(latest).unseated;
    return fork;
  });
  return holding;
}

}  // namespace placement
