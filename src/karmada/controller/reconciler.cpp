#include "src/karmada/controller/reconciler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "src/core/model/template_change.hpp"
#include "src/core/model/text.hpp"

namespace placement::controller {
namespace {

using namespace std::chrono_literals;

// Deciding far ahead of the writers would give away room that a later, higher priority should get.
constexpr std::size_t kMostWriting = 256;
constexpr Duration kWakeEvery = 250ms;
constexpr Duration kRetryAllEvery = 1min;  // For causes outside the fleet, such as an extender.
constexpr Duration kRefusedFor = 4s;       // A member's scheduler tries again within this time.
constexpr Duration kRewordEvery = 1min;
constexpr Duration kLongestAwait = 1min;  // Versions go back when etcd is restored.

Duration Backoff(int setbacks) { return 500ms * (1 << std::min(setbacks, 8)); }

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
      stuck_(scheduler.engine(), options.unschedulable_for),
      refused_(scheduler.engine(), std::min<Duration>(options.unschedulable_for, kRefusedFor)),
      promise_lasts_(options.unschedulable_for),
      homecoming_(scheduler, options, decide_),
      gathering_(options.gather_for) {}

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
  gathered_.erase(entry.rank);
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
  for (std::set<Rank>* ranks : {&queue_, &gathered_, &waiting_}) ranks->erase(entry.rank);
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
  now_ = now;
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
  // A priority gives an order of its own, which the gathered bindings must not fall out of.
  if (!queue_.empty() &&
      (std::get<0>(*queue_.begin()) != 0 || std::get<0>(*queue_.rbegin()) != 0)) {
    queue_.merge(gathered_);
    gathering_.Disperse();
  }
  if (gathering_.end().value_or(Time::max()) <= now || gathered_.size() >= kMostWriting) {
    plan.status = holds_.Refresh(now);
    if (plan.status.ok()) DecideGathered();
    ExamineDirty(now);
  }
  while (!queue_.empty() && counts_.writing < kMostWriting) {
    plan.status = holds_.Refresh(now);
    if (!plan.status.ok()) break;
    DecideBurst();
    ExamineDirty(now);
  }
  if (homecoming_.Watch(now) && queue_.empty() && holds_.Refresh(now).ok()) BeginMigrations(now);
  HearOfFleet(now);
  // However much the fleet changes, trying again takes at most a tenth of the time.
  if (wakes_all) wake_at_ = now + std::max(kWakeEvery, 10 * (Time::clock::now() - start));

  plan.writes = std::exchange(started_, {});
  plan.next = std::min({woken_epoch_ != epoch_ ? wake_at_ : retry_all_at_, stuck_.next_scan(),
                        homecoming_.next_round(), gathering_.end().value_or(Time::max())});
  if (now < last_promise_ends_) plan.next = std::min(plan.next, refused_.next_scan());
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
  const bool any_stuck = stuck_.Scan(fleet, now);
  const bool any_refused = now < last_promise_ends_ && refused_.Scan(fleet, now);
  if (!any_stuck && !any_refused) return;
  for (auto& [key, entry] : entries_) {
    if (entry.seen.state->scheduler_name != name_ || !entry.seen.request ||
        (!any_stuck && now >= entry.promised_until) || !IsStuck(entry))
      continue;
    entry.again = true;
    dirty_.insert(key);
  }
}

bool Reconciler::IsStuck(const Entry& entry) const {
  const Snapshot fleet = scheduler_.cache().GetSnapshot();
  return stuck_.AnyOf(*entry.seen.request, fleet) ||
         (now_ < entry.promised_until && refused_.AnyOf(*entry.seen.request, fleet));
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
  if (!entry.home.reviewed_at) entry.home.reviewed_at = now;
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
  } else if (state.migration && !entry.placed_as && !IsOnGoingCluster(*request) &&
             Homecoming::IsUnderWay(state, *request)) {
    queue_.erase(entry.rank);
    return FollowMigration(entry, *state.migration, now);
  } else if (entry.again || entry.decided_generation != state.generation) {
    waiting_.erase(entry.rank);
    if (NeedsDecision(entry)) return Enqueue(entry, now);
    queue_.erase(entry.rank);
    entry.again = false;
    entry.decided_generation = state.generation;
    entry.failure.reset();
  }
  ExamineStatus(entry, now);
}

void Reconciler::Enqueue(Entry& entry, Time now) {
  const Request& request = *entry.seen.request;
  if (!entry.gathers) {
    entry.gathers = request.previous.empty() && request.evicting_from.empty() &&
                    gathered_.size() < kMostWriting &&
                    gathering_.Join(request, scheduler_.cache().GetSnapshot(), now);
  }
  (*entry.gathers && gathering_.end() ? gathered_ : queue_).insert(entry.rank);
}

bool Reconciler::IsOnGoingCluster(const Request& request) const {
  return std::ranges::any_of(request.previous, [&](const ClusterReplicas& each) {
    return fleet_changes_.IsGoing(each.name);
  });
}

bool Reconciler::NeedsDecision(const Entry& entry) const {
  const Request& request = *entry.seen.request;
  return AsksForDecision(*entry.seen.state, request) || FollowsClusters(request) ||
         entry.placed_as != nullptr || IsOnGoingCluster(request) ||
         holds_.IsDisplaced(request.workload) || IsStuck(entry);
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
  counts.queued = queue_.size() + gathered_.size();
  counts.waiting = waiting_.size();
  return counts;
}

}  // namespace placement::controller
