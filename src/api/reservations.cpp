// The calls of a session that take room, and those that follow them up.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "src/api/reply.hpp"
#include "src/api/session_impl.hpp"
#include "src/io/decode/object.hpp"

namespace placement::api {
namespace {

using Code = Reply::Code;
using Phase = Ticket::Phase;

std::string_view NameOf(Phase phase) {
  constexpr std::array<std::string_view, 5> kNames = {"Failed", "Nominated", "Waiting", "Reserved",
                                                      "Confirmed"};
  return kNames.at(static_cast<std::size_t>(phase));
}

std::string WithPhase(const Decision& decision, std::string_view phase) {
  return JoinObjects(ToJson(decision), fmt::format(R"({{"phase":"{}"}})", phase));
}

Reply NoSuchReservation(const ObjectRef& request) {
  return Reply::Error(Code::kNotFound, fmt::format("{} has no reservation", io::Describe(request)));
}

std::size_t FingerprintOf(std::string_view text, const CallOptions& options) {
  const DecideOptions& decide = options.decide;
  return std::hash<std::string>()(
      fmt::format("{} {} {} {} {} {}", std::hash<std::string_view>()(text), options.batch,
                  options.gang, decide.explain, decide.top, decide.preempt));
}

}  // namespace

Reply Session::Reserve(std::string text, const CallOptions& options) {
  constexpr std::size_t kLongestKey = 255;
  if (options.independent)
    return Refusal(Status::Invalid("independent", "reservations always see each other"));
  if (options.idempotency_key.size() > kLongestKey)
    return Refusal(
        Status::Invalid("idempotency key", fmt::format("it has at most {} bytes", kLongestKey)));
  const auto reserve = [&] {
    LoadedRequests loaded;
    if (Reply refusal = impl_->ReadCall(std::move(text), options, loaded); !refusal.ok())
      return refusal;
    Scheduler& scheduler = *impl_->scheduler;
    std::vector<Ticket> tickets;
    if (!options.batch) {
      tickets.push_back(scheduler.Schedule(loaded.requests.front(), options.decide));
    } else if (!loaded.requests.empty()) {
      tickets = options.gang ? scheduler.ScheduleGang(loaded.requests, options.decide)
                             : scheduler.ScheduleAll(loaded.requests, options.decide);
    }
    Answers answers;
    for (std::size_t i = 0; i < tickets.size(); ++i) {
      Ticket& ticket = tickets[i];
      answers.Add(ticket.decision, WithPhase(ticket.decision, NameOf(ticket.phase)));
      ticket.decision.explanation.reset();
      if (ticket.phase != Phase::kFailed)
        impl_->tickets.Put(loaded.requests[i].workload, std::move(ticket), impl_->Now());
    }
    return std::move(answers).Finish(options.batch, loaded.notes);
  };
  if (options.idempotency_key.empty()) return reserve();
  return impl_->replies.Once(options.idempotency_key, FingerprintOf(text, options), impl_->Now(),
                             reserve);
}

Reply Session::Find(const ObjectRef& request) const {
  const std::optional<TicketBook::Entry> entry = impl_->tickets.Find(request);
  if (!entry) return NoSuchReservation(request);
  const Ticket& ticket = *entry->ticket;
  const std::optional<Reservation> held = impl_->scheduler->FindReservation(entry->workload);
  if (!held) {
    const bool never_held = ticket.phase == Phase::kFailed || ticket.phase == Phase::kNominated;
    return {.json = WithPhase(ticket.decision, never_held ? NameOf(ticket.phase) : "Ended")};
  }
  if (ticket.phase == Phase::kFailed)
    return {.json = WithPhase(ticket.decision, NameOf(ticket.phase))};
  const auto left = std::chrono::ceil<std::chrono::seconds>(held->expires - impl_->Now());
  return {.json = JoinObjects(WithPhase(ticket.decision, NameOf(held->phase)),
                              fmt::format(R"({{"expiresInSeconds":{}}})",
                                          std::max<std::int64_t>(left.count(), 0)))};
}

Reply Session::Confirm(const ObjectRef& request) {
  const std::optional<TicketBook::Entry> entry = impl_->tickets.Find(request);
  if (!entry) return NoSuchReservation(request);
  const Status status = impl_->scheduler->Confirm(entry->workload);
  return status.ok() ? Find(request) : Reply::Error(Code::kConflict, status.ToString());
}

Reply Session::Release(const ObjectRef& request) {
  const std::optional<TicketBook::Entry> entry = impl_->tickets.Find(request);
  const ObjectRef& workload = entry ? entry->workload : request;
  const bool held = impl_->scheduler->FindReservation(workload).has_value();
  impl_->scheduler->Release(workload);
  impl_->tickets.Erase(request);
  return {.json = fmt::format(R"({{"released":{}}})", held)};
}

Reply Session::Rebuild() {
  const Status status = impl_->scheduler->RebuildReservations();
  return status.ok() ? DescribeFleet() : Refusal(status);
}

Reply Session::Impl::Judge(
    const ObjectRef& request, std::string_view plugin,
    const std::function<void(WaitingPlacement&, const std::string&)>& judge) const {
  const std::optional<TicketBook::Entry> entry = tickets.Find(request);
  if (!entry) return NoSuchReservation(request);
  const std::shared_ptr<WaitingPlacement> waiting =
      scheduler->handle().FindWaiting(entry->workload);
  if (waiting == nullptr)
    return Reply::Error(Code::kConflict, io::Describe(request) + " is not waiting");
  const std::vector<std::string> pending = waiting->PendingPlugins();
  if (!plugin.empty() && std::ranges::count(pending, plugin) == 0) {
    return Reply::Error(Code::kConflict,
                        fmt::format("{} waits for {}, not {:?}", io::Describe(request),
                                    fmt::join(pending, " and "), plugin));
  }
  for (const std::string& each : pending) {
    if (plugin.empty() || each == plugin) judge(*waiting, each);
  }
  scheduler->Tick();
  return {};
}

Reply Session::Allow(const ObjectRef& request, std::string_view plugin) {
  Reply reply = impl_->Judge(request, plugin, &WaitingPlacement::Allow);
  return reply.ok() ? Find(request) : std::move(reply);
}

Reply Session::Reject(const ObjectRef& request, std::string_view message) {
  Reply reply =
      impl_->Judge(request, {}, [&](WaitingPlacement& waiting, const std::string& plugin) {
        waiting.Reject(plugin, message.empty() ? "no reason given" : message);
      });
  return reply.ok() ? Find(request) : std::move(reply);
}

Reply Session::ListWaiting() const {
  Answers answers;
  for (const auto& waiting : impl_->scheduler->handle().ListWaiting()) {
    const std::string pending = JsonObject(
        [&](ReplyWriter& out) { out.List("pendingPlugins", waiting->PendingPlugins()); });
    answers.Add(waiting->decision(),
                JoinObjects(WithPhase(waiting->decision(), NameOf(Phase::kWaiting)), pending));
  }
  return {.json = std::move(answers).Finish(true, {}).json};
}

std::optional<Clock::Duration> Session::Impl::Tick() {
  const std::optional<Clock::Time> next = scheduler->Tick();
  const Clock::Time now = Now();
  if (now - swept >= std::chrono::seconds(10)) {
    swept = now;
    replies.ForgetBefore(now - options.confirmed_for);
    // A nomination lasts until it is released.
    tickets.Sweep(now, options.confirmed_for, [&](const TicketBook::Entry& entry) {
      return entry.ticket->phase == Phase::kNominated || scheduler->FindReservation(entry.workload);
    });
  }
  return next ? std::optional(*next - now) : std::nullopt;
}

}  // namespace placement::api
