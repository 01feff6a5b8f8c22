// The part of a Reconciler that asks the engine, and turns its answers into writes.

#include <algorithm>
#include <utility>

#include "src/core/model/text.hpp"
#include "src/karmada/controller/gangs.hpp"
#include "src/karmada/controller/reconciler.hpp"

namespace placement::controller {
namespace {

constexpr std::size_t kBurst = 128;

// REQUIRES: decision.takes_room().
bool AddsToNodes(const Decision& decision) {
  return std::ranges::any_of(*decision.placement(), [](const ClusterDecision& each) {
    return !each.nodes.empty() || !each.scale_up.empty();
  });
}

}  // namespace

// Karmada sends a new template to the members whatever a scheduler says, so this can only warn.
void Reconciler::CheckRollout(Entry& entry) {
  Request request = *entry.seen.request;
  request.placed_as = std::exchange(entry.rolls_from, nullptr);
  const Decision decision =
      scheduler_.engine().Decide(scheduler_.cache().GetSnapshot(), request, decide_);
  if (!decision.failure || decision.failure->reason != FailureReason::kRolloutBlocked) return;
  started_.push_back({.id = ++last_id_,
                      .binding = entry.seen.state,
                      .condition = Failed("RolloutBlocked", decision.failure->message),
                      .only_tells = true});
}

// A gang is decided together, so one member's turn is that of all who need a place.
void Reconciler::AddWaitingMembers(std::vector<Entry*>& burst) {
  std::set<GangKey> gangs;
  for (const Entry* entry : burst) {
    if (const auto gang = GangWaitedIn(*entry->seen.request)) gangs.insert(*gang);
  }
  if (gangs.empty()) return;
  std::set<const Entry*> taken(burst.begin(), burst.end());
  for (std::set<Rank>* ranks : {&queue_, &waiting_}) {
    std::erase_if(*ranks, [&](const Rank& rank) {
      Entry& entry = entries_.at(std::get<2>(rank));
      const auto gang = entry.seen.request ? GangWaitedIn(*entry.seen.request) : std::nullopt;
      const bool is_idle =
          entry.write == 0 && !entry.permit_for &&
          entry.seen.state->version >= entry.awaited_version &&
          holds_.Claim(entry.seen.state->workload, std::get<2>(rank)) == std::get<2>(rank);
      if (!gang || !gangs.contains(*gang) || !is_idle) return false;
      if (taken.insert(&entry).second) burst.push_back(&entry);
      return true;
    });
  }
}

void Reconciler::DecideBurst() {
  std::vector<Entry*> burst;
  for (; !queue_.empty() && burst.size() < kBurst; queue_.erase(queue_.begin()))
    burst.push_back(&entries_.at(std::get<2>(*queue_.begin())));
  AddWaitingMembers(burst);
  Decide(burst);
}

void Reconciler::DecideGathered() {
  gathering_.Disperse();
  std::vector<Entry*> entries;
  std::vector<Request> requests;
  for (const Rank& rank : std::exchange(gathered_, {}))
    requests.push_back(*entries.emplace_back(&entries_.at(std::get<2>(rank)))->seen.request);
  std::vector<Entry*> burst;
  for (const std::size_t i :
       BestOrder(scheduler_.engine(), scheduler_.cache().GetSnapshot(), requests, decide_))
    burst.push_back(entries[i]);
  Decide(burst);
}

void Reconciler::Decide(const std::vector<Entry*>& burst) {
  std::vector<Request> requests;
  requests.reserve(burst.size());
  for (const Entry* entry : burst) {
    Request& request = requests.emplace_back(*entry->seen.request);
    request.placed_as = entry->placed_as;
    request.rolling_update.reset();
  }
  if (std::ranges::any_of(requests,
                          [](const Request& each) { return each.pod_group.has_value(); })) {
    std::vector<const Request*> all;
    for (const auto& [key, entry] : entries_) {
      if (entry.seen.request) all.push_back(entry.seen.request.get());
    }
    DiscountPlacedMembers(all, requests);
  }
  const std::vector<Ticket> tickets = scheduler_.ScheduleAll(requests, decide_);
  if (decide_.deadline.passed()) return;  // The controller is stopping, which is no verdict.
  for (std::size_t i = 0; i < burst.size(); ++i) {
    Entry& entry = *burst[i];
    entry.again = false;
    entry.gathers = false;
    entry.decided_generation = entry.seen.state->generation;
    entry.decided_epoch = epoch_;
    if (tickets[i].phase == Ticket::Phase::kWaiting) {
      entry.permit_for = entry.seen;
    } else {
      Conclude(entry, entry.seen, tickets[i]);
    }
  }
}

void Reconciler::Conclude(Entry& entry, const ObservedBinding& decided, const Ticket& ticket) {
  const Decision& decision = ticket.decision;
  const BindingState& state = *decided.state;
  const Request& request = *decided.request;
  dirty_.insert(FullName(state.ref));
  const Condition condition = ConditionOf(decision, request);
  ++(condition.holds ? counts_.scheduled : counts_.failed);
  entry.failure = condition.holds ? std::nullopt : std::optional(condition);
  if (!condition.holds || (FollowsClusters(request) && !decision.full_clusters.empty()))
    waiting_.insert(entry.rank);
  if (!decision.takes_room()) return;

  Write write{.binding = decided.state,
              .condition = condition,
              .clusters = TotalsAfter(decision, request),
              .group = decision.affinity_name};
  if (write.group.empty() && (!condition.holds || request.finished)) write.group = state.group;
  holds_.Reserved(request.workload, write.clusters);
  const bool adds_to_nodes = AddsToNodes(decision);
  if (entry.placed_as || adds_to_nodes) holds_.Renew(request.workload);
  if (adds_to_nodes) last_promise_ends_ = entry.promised_until = now_ + promise_lasts_;
  write.changes_clusters = !SameTotals(write.clusters, request.previous) ||
                           (condition.holds && state.has_stale_components);
  if (!condition.holds && !write.changes_clusters) return;
  write.patches_spec =
      write.changes_clusters || !state.annotations_current || state.partial || state.migration;
  if (!write.patches_spec) entry.placed_as = nullptr;
  if (write.patches_spec || request.fresh || !state.succeeded() ||
      write.group != state.observed_group)
    Start(entry, std::move(write));
}

void Reconciler::BeginMigrations(Time now) {
  std::vector<Entry*> at_rest;
  std::vector<Homecoming::Candidate> candidates;
  for (auto& [key, entry] : entries_) {
    const auto& [binding, state, request, error] = entry.seen;
    if (state->scheduler_name != name_ || !state->schedulable || !request || entry.failure ||
        !state->succeeded() || entry.write != 0 || entry.permit_for || entry.placed_as ||
        state->version < entry.awaited_version || AsksForDecision(*state, *request))
      continue;
    at_rest.push_back(&entry);
    candidates.push_back({request.get(), &entry.home});
  }
  counts_.moved += static_cast<std::size_t>(homecoming_.Plan(candidates, now));
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const std::optional<Migration>& migration = candidates[i].migration;
    if (!migration) continue;
    const std::shared_ptr<const BindingState>& state = at_rest[i]->seen.state;
    const Totals overlap = migration->Overlap();
    holds_.Reserved(state->workload, overlap);
    Start(*at_rest[i], {.binding = state,
                        .condition = Success({}),
                        .clusters = overlap,
                        .group = state->group,
                        .changes_clusters = true,
                        .patches_spec = true,
                        .migration = migration});
  }
}

// Either way the second write only takes replicas away, so it needs no room.
void Reconciler::FollowMigration(Entry& entry, const Migration& migration, Time now) {
  using enum Homecoming::Progress;
  const Request& request = *entry.seen.request;
  const bool is_stuck = holds_.IsDisplaced(request.workload) || IsStuck(entry);
  const Homecoming::Progress progress =
      homecoming_.Follow(migration, request, is_stuck, entry.home, now);
  if (progress == kWaiting) {
    timers_.emplace(entry.home.deadline.value_or(now), std::get<2>(entry.rank));
    return ExamineStatus(entry, now);
  }
  Write write{.binding = entry.seen.state,
              .condition = Success({}),
              .clusters = migration.to,
              .group = migration.group,
              .patches_spec = true};
  if (progress == kFailed) {
    write.condition = Success({"a move to {" + Spell(migration.to) +
                               "} was undone, since its replicas did not become ready"});
    write.clusters = migration.from;
    write.group = entry.seen.state->group;
  }
  write.changes_clusters = !SameTotals(write.clusters, request.previous);
  Start(entry, std::move(write));
}

}  // namespace placement::controller
