#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "placement/scheduler.hpp"
#include "placement/testing/fake_host.hpp"

namespace placement::testing {

// A real Scheduler on a fake clock, with its events and verdicts written down. A refused profile or
// change throws std::invalid_argument.
class SchedulerFixture {
 public:
  // The fixture replaces options.clock and options.events with its own. It still calls
  // options.on_verdict.
  explicit SchedulerFixture(const ChangeBatch& changes, SchedulerOptions options = {});

  Scheduler* operator->() const { return scheduler_.get(); }

  void Apply(const ChangeBatch& changes);
  // Moves the clock on, calls Scheduler::Tick, and returns what that returns.
  std::optional<Clock::Time> Advance(Clock::Duration by);

  // What the workload's reservation holds in each cluster, as "a:2 b:3". Empty if nothing.
  [[nodiscard]] std::string Held(const Request& request) const;
  // The tickets that on_verdict was given since the last call.
  std::vector<Ticket> TakeVerdicts();
  [[nodiscard]] std::vector<Event> events() const { return events_->events(); }

 private:
  std::shared_ptr<FakeClock> clock_ = std::make_shared<FakeClock>();
  std::shared_ptr<FakeEventRecorder> events_ = std::make_shared<FakeEventRecorder>();
  std::mutex mutex_;
  std::vector<Ticket> verdicts_;
  std::unique_ptr<Scheduler> scheduler_;
};

// "Failed", "Nominated", "Waiting", "Reserved" or "Bound".
std::string PhaseOf(const Ticket& ticket);
// Each workload's name and phase, as "a:Reserved b:Failed".
std::string PhasesOf(const std::vector<Ticket>& tickets);

}  // namespace placement::testing
