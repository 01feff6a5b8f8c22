#include "src/karmada/controller/reconciler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "src/core/model/template_change.hpp"
#include "src/core/model/text.hpp"
#include "src/karmada/controller/gangs.hpp"

namespace placement::controller {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kBurst = 128;
// Deciding far ahead of the writers would give away room that a later, higher priority should get.
constexpr std::size_t kMostWriting = 256;
constexpr Duration kWakeEvery = 250ms;
constexpr Duration kRetryAllEvery = 1min;  // For causes outside the fleet, such as an extender.
constexpr Duration kRewordEvery = 1min;
constexpr Duration kLongestAwait = 1min;  // Versions go back when etcd is restored.

Duration Backoff(int setbacks) { return 500ms * (1 << std::min(setbacks, 8)); }

// REQUIRES: decision.takes_room().
bool AddsToNodes(const Decision& decision) {
  return std::ranges::any_of(*decision.placement(), [](const ClusterDecision& each) {
    return !each.nodes.empty() || !each.scale_up.empty();
  });
}

}  // namespace

Reconciler::Reconciler(Scheduler& scheduler, const ControllerOptions& options,
                       std::function<void()> wake, std::stop_token stop)
    : scheduler_(scheduler),
      name_(options.scheduler_name),
      decide_{.reserve_partial = true,
              .deadline = {.stop = std::move(stop)},
              .timeout_each = options.timeout},
      hold_for_(options.hold_for),
      holds_(scheduler, options.hold_for),
      fleet_changes_(scheduler.cache(), std::move(wake)),
      stuck_(scheduler.engine(), options.unschedulable_for) {}

void Reconciler::Observe(ObservedBinding observed) {
  const std::string key = FullName(observed.binding);
  const BindingState* const state = observed.state.get();
  if (const auto old = entries_.find(key); old != entries_.end()) {
    const BindingState& was = *old->second.seen.state;
    if (state == nullptr || state->uid != was.uid || state->workload != was.workload) Forget(key);
  }
  if (state == nullptr) return;

  const auto [found, is_new] = entries_.try_emplace(key);
  Entry& entry = found->second;
  const std::int64_t priority = observed.request ? observed.request->priority : 0;
  const Rank rank{-priority, is_new ? ++last_id_ : std::get<1>(entry.rank), key};
  queue_.erase(entry.rank);
  if (waiting_.erase(entry.rank) > 0) waiting_.insert(rank);
  entry.rank = rank;
  if (!is_new) {
    const BindingState& was = *entry.seen.state;
    // The same version is told again when its workload has changed.
    const bool edited = state->rules != was.rules || state->version == was.version ||
                        (state->placement_changed && !was.placement_changed) ||
                        observed.error != entry.seen.error;
    entry.again = entry.again || edited;
    entry.placed_as = PlacedAs(entry.placed_as, entry.seen.request.get(), observed.request.get());
    if (const auto& before = entry.seen.request;
        before && observed.request && entry.rolls_from == nullptr && !before->previous.empty() &&
        !HasOnlyFigures(*before) && MayRoll(*before, *observed.request))
      entry.rolls_from = before;
    if (edited || state->generation != was.generation)
      entry.retry_at = entry.reword_at = Time::min();
  }
  // Its gang may now be complete, or may have a member less to wait for.
  if (observed.request && observed.request->pod_group) ++epoch_;
  entry.seen = std::move(observed);
  dirty_.insert(key);
}

void Reconciler::Forget(const std::string& key) {
  const auto node = entries_.extract(key);
  const Entry& entry = node.mapped();
  holds_.Drop(entry.seen.state->workload, key);
  queue_.erase(entry.rank);
  waiting_.erase(entry.rank);
  dirty_.erase(key);
  if (entry.write != 0) --counts_.writing;
}

void Reconciler::Finish(const Write& write, const Written& written, Time now) {
  using enum Written::Fate;
  const auto found = entries_.find(FullName(write.binding->ref));
  if (found == entries_.end() || found->second.write != write.id) return;
  Entry& entry = found->second;
  dirty_.insert(found->first);
  if (written.fate == kDone) entry.setbacks = 0;
  if (written.fate == kFailed || written.fate == kUnknown)
    entry.retry_at = now + Backoff(entry.setbacks++);
  if (written.fate == kUnknown) {
    entry.retry_at = std::min<Time>(entry.retry_at, now + 4s);  // It holds room meanwhile.
    entry.unsent = write;
    return;
  }
  entry.write = 0;
  --counts_.writing;
  entry.awaited_version = written.version;
  entry.await_until = now + kLongestAwait;
  if (written.placed) {
    holds_.Confirm(write.binding->workload);
    entry.decided_generation = written.generation;
    if (write.patches_spec) entry.placed_as = nullptr;
  }
  if (written.fate != kDone && write.places()) entry.again = true;
  if (written.fate == kDone && entry.failure) entry.reword_at = now + kRewordEvery;
}

void Reconciler::Verdict(const Ticket& ticket) {
  const auto found = entries_.find(FullName(ticket.decision.request));
  if (found == entries_.end() || !found->second.permit_for) return;
  Entry& entry = found->second;
  Conclude(entry, *std::exchange(entry.permit_for, std::nullopt), ticket);
  if (!ticket.decision.takes_room()) entry.decided_epoch = ++epoch_;
}

void Reconciler::Displaced(const Reservation& reservation) {
  const auto found = entries_.find(FullName(reservation.binding.value_or(ObjectRef())));
  if (found == entries_.end()) return;
  found->second.again = true;
  dirty_.insert(found->first);
}

Reconciler::Plan Reconciler::Step(Time now) {
  const Time start = Time::clock::now();
  for (; !timers_.empty() && timers_.begin()->first <= now; timers_.erase(timers_.begin())) {
    if (entries_.contains(timers_.begin()->second)) dirty_.insert(timers_.begin()->second);
  }
  WakeStuck(now);
  ExamineDirty(now);
  HearOfFleet(now);
  const bool wakes_all = woken_epoch_ != epoch_ && now >= wake_at_;
  if (wakes_all) {
    woken_epoch_ = epoch_;
    WakeAbove(std::numeric_limits<std::int64_t>::min());
    if (fleet_changes_.TakeClusterChange()) {
      for (auto& [key, entry] : entries_) {
        entry.again = true;
        dirty_.insert(key);
      }
    }
  } else if (!queue_.empty() && counts_.writing < kMostWriting) {
    WakeAbove(-std::get<0>(*queue_.rbegin()));  // They have the first claim on what came free.
  }
  ExamineDirty(now);

  Plan plan;
  while (!queue_.empty() && counts_.writing < kMostWriting) {
    plan.status = holds_.Refresh(now);
    if (!plan.status.ok()) break;
    DecideBurst();
    ExamineDirty(now);
  }
  HearOfFleet(now);
  // However much the fleet changes, trying again takes at most a tenth of the time.
  if (wakes_all) wake_at_ = now + std::max(kWakeEvery, 10 * (Time::clock::now() - start));

  plan.writes = std::exchange(started_, {});
  plan.next = std::min(woken_epoch_ != epoch_ ? wake_at_ : retry_all_at_, stuck_.next_scan());
  if (!timers_.empty()) plan.next = std::min(plan.next, timers_.begin()->first);
  return plan;
}

void Reconciler::HearOfFleet(Time now) {
  const bool freed = holds_.TakeFreed();
  if (!fleet_changes_.TakeAnyChange() && !freed && now < retry_all_at_) return;
  ++epoch_;
  retry_all_at_ = now + kRetryAllEvery;
}

void Reconciler::ExpirePlacedAs(Entry& entry, Time now) const {
  if (entry.placed_as && !entry.placed_as_until) entry.placed_as_until = now + hold_for_;
  if (entry.placed_as && now < *entry.placed_as_until) return;
  entry.placed_as = nullptr;
  entry.placed_as_until.reset();
}

void Reconciler::WakeStuck(Time now) {
  const Snapshot fleet = scheduler_.cache().GetSnapshot();
  if (!stuck_.Scan(fleet, now)) return;
  for (auto& [key, entry] : entries_) {
    const auto& [binding, state, request, error] = entry.seen;
    if (state->scheduler_name != name_ || !request || !stuck_.AnyOf(*request, fleet)) continue;
    entry.again = true;
    dirty_.insert(key);
  }
}

void Reconciler::WakeAbove(std::int64_t priority) {
  for (const auto& [lateness, order, key] : waiting_) {
    if (-lateness <= priority) break;
    Entry& entry = entries_.at(key);
    if (entry.decided_epoch == epoch_) continue;
    entry.again = true;
    dirty_.insert(key);
  }
}

void Reconciler::ExamineDirty(Time now) {
  for (const std::string& key : std::exchange(dirty_, {})) Examine(key, entries_.at(key), now);
}

void Reconciler::Examine(const std::string& key, Entry& entry, Time now) {
  const auto not_before = [&](Time time) {
    if (now < time) timers_.emplace(time, key);
    return now < time;
  };
  if (entry.unsent && !not_before(entry.retry_at))
    started_.push_back(*std::exchange(entry.unsent, std::nullopt));
  if (entry.write != 0 || entry.permit_for) return;
  const BindingState& state = *entry.seen.state;
  if (state.version < entry.awaited_version && not_before(entry.await_until)) return;

  const Request* const request = entry.seen.request.get();
  const bool named = state.scheduler_name == name_;
  std::string error = entry.seen.error;
  if (const std::string& holder = holds_.Claim(state.workload, key); request && holder != key) {
    error = fmt::format("the binding {} is for the same workload; delete one of the two", holder);
  } else if (request != nullptr) {
    if (const std::optional<Time> next = holds_.Follow(*request, named, now)) not_before(*next);
  }

  ExpirePlacedAs(entry, now);
  if (!named || !state.schedulable) {
    waiting_.erase(entry.rank);
    entry.again = true;
    return;
  }
  if (entry.rolls_from != nullptr && request != nullptr) CheckRollout(entry);
  if (not_before(entry.retry_at)) return;
  if (!error.empty()) {
    entry.failure = Failed("SchedulerError", error);
    entry.again = true;
    if (request != nullptr) waiting_.insert(entry.rank);
  } else if (entry.again || entry.decided_generation != state.generation) {
    waiting_.erase(entry.rank);
    if (NeedsDecision(entry)) {
      queue_.insert(entry.rank);
      return;
    }
    queue_.erase(entry.rank);
    entry.again = false;
    entry.decided_generation = state.generation;
    entry.failure.reset();
  }
  ExamineStatus(entry, now);
}

bool Reconciler::NeedsDecision(const Entry& entry) const {
  const Request& request = *entry.seen.request;
  const auto is_going = [&](const ClusterReplicas& each) {
    return fleet_changes_.IsGoing(each.name);
  };
  return AsksForDecision(*entry.seen.state, request) || FollowsClusters(request) ||
         entry.placed_as != nullptr || std::ranges::any_of(request.previous, is_going) ||
         holds_.IsDisplaced(request.workload) ||
         stuck_.AnyOf(request, scheduler_.cache().GetSnapshot());
}

// Writes what the status lacks of the last decision, which may have been another process's.
void Reconciler::ExamineStatus(Entry& entry, Time now) {
  const BindingState& state = *entry.seen.state;
  Write write{.binding = entry.seen.state};
  if (entry.failure) {
    if (state.scheduled == entry.failure) return;
    if (state.scheduled && state.scheduled->reason == entry.failure->reason &&
        now < entry.reword_at) {
      timers_.emplace(entry.reword_at, std::get<2>(entry.rank));
      return;
    }
    write.condition = entry.failure;
  } else if (!state.succeeded() || state.group != state.observed_group) {
    write.condition = Success({});
    write.clusters = entry.seen.request->previous;
    write.group = state.group;
  } else if (state.observed_generation == state.generation) {
    return;
  }
  Start(entry, std::move(write));
}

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
  if (entry.placed_as || AddsToNodes(decision)) holds_.Renew(request.workload);
  write.changes_clusters = !SameTotals(write.clusters, request.previous) ||
                           (condition.holds && state.has_stale_components);
  if (!condition.holds && !write.changes_clusters) return;
  write.patches_spec = write.changes_clusters || !state.annotations_current || state.partial;
  if (!write.patches_spec) entry.placed_as = nullptr;
  if (write.patches_spec || request.fresh || !state.succeeded() ||
      write.group != state.observed_group)
    Start(entry, std::move(write));
}

void Reconciler::Start(Entry& entry, Write write) {
  entry.write = write.id = ++last_id_;
  write.priority = static_cast<std::int32_t>(-std::get<0>(entry.rank));
  ++counts_.writing;
  started_.push_back(std::move(write));
}

bool Reconciler::HasSeen(const std::string& key, std::int64_t version) const {
  const auto found = entries_.find(key);
  return found != entries_.end() && found->second.seen.state->version >= version;
}

Reconciler::Counts Reconciler::counts() const {
  Counts counts = counts_;
  counts.queued = queue_.size();
  counts.waiting = waiting_.size();
  return counts;
}

}  // namespace placement::controller
