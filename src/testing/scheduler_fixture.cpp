#include "placement/testing/scheduler_fixture.hpp"

#include <stdexcept>
#include <utility>

namespace placement::testing {

SchedulerFixture::SchedulerFixture(const ChangeBatch& changes, SchedulerOptions options) {
  options.clock = clock_;
  options.events = events_;
  options.on_verdict = [this, next = std::move(options.on_verdict)](const Ticket& ticket) {
    {
      const std::scoped_lock lock(mutex_);
      verdicts_.push_back(ticket);
    }
    if (next) next(ticket);
  };
  Result<std::unique_ptr<Scheduler>> scheduler = Scheduler::Create(std::move(options));
  if (!scheduler.ok()) throw std::invalid_argument(scheduler.status().ToString());
  scheduler_ = *std::move(scheduler);
  Apply(changes);
}

void SchedulerFixture::Apply(const ChangeBatch& changes) {
  const Status status = scheduler_->cache().Apply(changes);
  if (!status.ok()) throw std::invalid_argument(status.ToString());
}

std::optional<Clock::Time> SchedulerFixture::Advance(Clock::Duration by) {
  clock_->Advance(by);
  return scheduler_->Tick();
}

std::string SchedulerFixture::Held(const Request& request) const {
  const std::optional<Reservation> reservation = scheduler_->FindReservation(request.workload);
  std::string text;
  if (!reservation) return text;
  for (const auto& [name, replicas] : reservation->held) {
    if (!text.empty()) text += ' ';
    text += name + ':' + std::to_string(replicas);
  }
  return text;
}

std::vector<Ticket> SchedulerFixture::TakeVerdicts() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(verdicts_, {});
}

std::string PhaseOf(const Ticket& ticket) {
  switch (ticket.phase) {
    case Ticket::Phase::kFailed:
      return "Failed";
    case Ticket::Phase::kNominated:
      return "Nominated";
    case Ticket::Phase::kWaiting:
      return "Waiting";
    case Ticket::Phase::kReserved:
      return "Reserved";
    case Ticket::Phase::kBound:
      return "Bound";
  }
  return "";
}

std::string PhasesOf(const std::vector<Ticket>& tickets) {
  std::string text;
  for (const Ticket& ticket : tickets) {
    if (!text.empty()) text += ' ';
    text += ticket.decision.request.name + ':' + PhaseOf(ticket);
  }
  return text;
}

}  // namespace placement::testing
