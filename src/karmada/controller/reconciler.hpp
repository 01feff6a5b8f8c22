#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "placement/scheduler.hpp"
#include "src/karmada/controller/fleet_changes.hpp"
#include "src/karmada/controller/gathering.hpp"
#include "src/karmada/controller/holds.hpp"
#include "src/karmada/controller/homecoming.hpp"
#include "src/karmada/controller/stuck_pods.hpp"
#include "src/karmada/controller/write.hpp"

namespace placement::controller {

// Says what to write into which binding, and when. It calls no server and starts no thread: one
// thread tells it what has happened, and calls Step.
class Reconciler {
 public:
  struct Plan {
    std::vector<Write> writes;  // Each must come back through Finish.
    Time next;                  // When to call Step again, unless something happens first.
    Status status;              // Why nothing could be decided.
  };
  struct Counts {
    std::size_t queued = 0, waiting = 0, writing = 0;
    std::size_t scheduled = 0, failed = 0;  // Decisions so far.
    std::size_t moved = 0;                  // Replicas that migrations have set out with.
  };

  // `wake` is called from any thread when the fleet has changed.
  Reconciler(Scheduler& scheduler, const ControllerOptions& options, std::function<void()> wake,
             std::stop_token stop = {});

  void Observe(ObservedBinding observed);
  void Finish(const Write& write, const Written& written, Time now);
  // For SchedulerOptions::on_verdict, though not from within a call of the scheduler.
  void Verdict(const Ticket& ticket);
  // The same for SchedulerOptions::on_displaced.
  void Displaced(const Reservation& reservation);
  Plan Step(Time now);

  [[nodiscard]] bool HasSeen(const std::string& key, std::int64_t version) const;
  [[nodiscard]] Counts counts() const;

 private:
  // The highest priority first, and then the first to have come.
  using Rank = std::tuple<std::int64_t, std::uint64_t, std::string>;

  struct Entry {
    ObservedBinding seen;
    Rank rank;

    std::int64_t decided_generation = 0;
    bool again = false;  // Something else has changed since that decision.
    std::uint64_t decided_epoch = 0;
    std::optional<Condition> failure;  // Of that decision.
    Time reword_at = Time::min();      // Until then, a new message alone is not worth a write.

    // The template that its replicas have room for, if that has changed since. By the given time
    // the fleet shows the new pods, and to go on asking for their room would count it twice.
    std::shared_ptr<const Request> placed_as;
    std::optional<Time> placed_as_until;
    // The version before a rollout that is yet to be checked.
    std::shared_ptr<const Request> rolls_from;
    Time promised_until = Time::min();
    Homecoming::Record home;
    std::optional<bool> gathers;  // Absent until it first needs a decision, and false after that.

    std::optional<ObservedBinding> permit_for;  // What was decided on, while permit plugins wait.
    std::uint64_t write = 0;                    // The one under way.
    std::optional<Write> unsent;                // It is to be sent again.
    std::int64_t awaited_version = 0;           // Older ones do not show our last write.
    Time await_until;
    int setbacks = 0;
    Time retry_at = Time::min();
  };

  void Forget(const std::string& key);
  void HearOfFleet(Time now);
  void ExpirePlacedAs(Entry& entry, Time now) const;
  void WakeStuck(Time now);
  void WakeAbove(std::int64_t priority);
  void ExamineDirty(Time now);
  void Examine(const std::string& key, Entry& entry, Time now);
  [[nodiscard]] bool IsOnGoingCluster(const Request& request) const;
  [[nodiscard]] bool IsStuck(const Entry& entry) const;
  [[nodiscard]] bool NeedsDecision(const Entry& entry) const;
  void Enqueue(Entry& entry, Time now);
  void ExamineStatus(Entry& entry, Time now);
  void Start(Entry& entry, Write write);

  // These ask the engine, and are in reconciler_decisions.cpp.
  void CheckRollout(Entry& entry);
  void AddWaitingMembers(std::vector<Entry*>& burst);
  void DecideBurst();
  void DecideGathered();
  void Decide(const std::vector<Entry*>& burst);
  void Conclude(Entry& entry, const ObservedBinding& decided, const Ticket& ticket);
  void BeginMigrations(Time now);
  void FollowMigration(Entry& entry, const Migration& migration, Time now);

  Scheduler& scheduler_;
  const std::string name_;
  const DecideOptions decide_;
  const Duration hold_for_;
  Holds holds_;
  FleetChanges fleet_changes_;
  StuckPods stuck_;
  // For bindings that have just been promised room on nodes. If their pods are refused, the member
  // has packed its nodes otherwise than was foreseen, and waiting will not mend that.
  StuckPods refused_;
  const Duration promise_lasts_;
  Time last_promise_ends_ = Time::min();
  Time now_;  // Of the latest Step.
  Homecoming homecoming_;
  Gathering gathering_;

  std::map<std::string, Entry> entries_;
  std::set<std::string> dirty_;
  std::set<std::pair<Time, std::string>> timers_;
  std::set<Rank> queue_;
  std::set<Rank> gathered_;  // New ones, which wait for the rest of their burst.
  std::set<Rank> waiting_;   // Those that more room could help.
  std::vector<Write> started_;
  std::uint64_t last_id_ = 0;
  Counts counts_;

  std::uint64_t epoch_ = 1;  // Rises whenever room may have come free.
  std::uint64_t woken_epoch_ = 0;
  Time wake_at_ = Time::min();
  Time retry_all_at_ = Time::min();
};

}  // namespace placement::controller
