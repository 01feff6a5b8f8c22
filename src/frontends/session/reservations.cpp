// The calls of a session that take room, and those that follow them up.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "placement/text.hpp"
#include "src/frontends/session/reply.hpp"
#include "src/frontends/session/session_impl.hpp"

namespace placement::frontend {
namespace {

using Code = Reply::Code;
using Phase = Ticket::Phase;

std::string_view NameOf(Phase phase) {
  constexpr std::array<std::string_view, 5> kNames = {"Failed", "Nominated", "Waiting", "Reserved",
                                                      "Confirmed"};
  return kNames.at(static_cast<std::size_t>(phase));
}

std::int64_t SecondsLeft(const Reservation& held, Clock::Time now) {
  return std::max<std::int64_t>(std::chrono::ceil<std::chrono::seconds>(held.expires - now).count(),
                                0);
}

void WriteName(ReplyWriter& out, std::string_view key, const ObjectRef& object) {
  out.Key(key).Object([&] {
    out.Key("kind").Write(object.kind);
    if (!object.namespace_name.empty()) out.Key("namespace").Write(object.namespace_name);
    out.Key("name").Write(object.name);
  });
}

void WriteCounts(ReplyWriter& out, std::string_view key,
                 const std::vector<ClusterReplicas>& counts) {
  if (counts.empty()) return;
  out.Key(key).Array([&] {
    for (const ClusterReplicas& each : counts) {
      out.Object([&] {
        out.Key("name").Write(each.name);
        out.Key("replicas").Write(each.replicas);
      });
    }
  });
}

std::size_t FingerprintOf(std::string_view text, const CallOptions& options) {
  const DecideOptions& decide = options.decide;
  return std::hash<std::string>()(fmt::format(
      "{} {} {} {} {} {} {}", std::hash<std::string_view>()(text), options.batch, options.gang,
      decide.explain, decide.top, decide.preempt, decide.reserve_partial));
}

}  // namespace

std::string Session::Impl::Spell(ReservationId id) const {
  if (id == ReservationId::kNone) return {};
  return fmt::format("{:x}-{}", started, static_cast<std::uint64_t>(id));
}

std::string Session::Impl::WithState(std::string decision, ReservationId id,
                                     std::string_view phase) const {
  return JoinObjects(std::move(decision), JsonObject([&](ReplyWriter& out) {
                       if (id != ReservationId::kNone) out.Key("reservationId").Write(Spell(id));
                       out.Key("phase").Write(phase);
                     }));
}

Reply Session::Impl::LookUp(const ReservationRef& ref, Code stale, TicketBook::Entry& entry) const {
  std::optional<TicketBook::Entry> found = tickets.Find(ref.request);
  if (!found)
    return Reply::Error(Code::kNotFound, io::Describe(ref.request) + " has no reservation");
  if (!ref.id.empty() && ref.id != Spell(found->ticket->id)) {
    return Reply::Error(stale, fmt::format("this is not the latest reservation of {}; use the "
                                           "decision that replaced it, or reserve again",
                                           io::Describe(ref.request)));
  }
  entry = *std::move(found);
  return {};
}

Reply Session::Impl::Reserve(std::string text, const CallOptions& call, RecentReplies::Made& made) {
  LoadedRequests loaded;
  if (Reply refusal = ReadCall(std::move(text), call, loaded); !refusal.ok()) return refusal;
  std::vector<Ticket> all;
  if (!call.batch) {
    all.push_back(scheduler->Schedule(loaded.requests.front(), call.decide));
  } else if (!loaded.requests.empty()) {
    all = call.gang ? scheduler->ScheduleGang(loaded.requests, call.decide)
                    : scheduler->ScheduleAll(loaded.requests, call.decide);
  }
  made.ran_out_of_time =
      call.decide.deadline.passed() &&
      std::ranges::all_of(all, [](const Ticket& each) { return each.phase == Phase::kFailed; });
  Answers answers;
  for (std::size_t i = 0; i < all.size(); ++i) {
    Ticket& ticket = all[i];
    const ObjectRef& workload = loaded.requests[i].workload;
    std::string json = ToJson(ticket.decision);
    if (!call.idempotency_key.empty())
      made.items.push_back({json, ticket.id, ticket.phase, workload});
    answers.Add(ticket.decision, WithState(std::move(json), ticket.id, NameOf(ticket.phase)));
    ticket.decision.explanation.reset();
    if (ticket.phase != Phase::kFailed) tickets.Put(workload, std::move(ticket), Now());
  }
  made.notes = std::move(loaded.notes);
  return std::move(answers).Finish(call.batch, made.notes);
}

Reply Session::Impl::Replay(const RecentReplies::Made& made, bool batch) const {
  scheduler->Tick();
  Answers answers;
  for (const RecentReplies::Made::Item& item : made.items) {
    std::string json = item.decision;
    std::string_view phase = NameOf(item.phase);
    if (item.phase != Phase::kFailed && item.phase != Phase::kNominated) {
      const std::optional<Reservation> held = scheduler->FindReservation(item.id);
      phase = held ? NameOf(held->phase) : "Ended";
      // A wait may have ended in a rejection, which has a decision of its own.
      const std::optional<TicketBook::Entry> entry = tickets.Find(item.workload);
      if (entry && entry->ticket->id == item.id && entry->ticket->phase == Phase::kFailed) {
        json = ToJson(entry->ticket->decision);
        phase = NameOf(Phase::kFailed);
      }
    }
    answers.Repeat(WithState(std::move(json), item.id, phase));
  }
  return std::move(answers).Finish(batch, made.notes);
}

Reply Session::Reserve(std::string text, const CallOptions& options) {
  constexpr std::size_t kLongestKey = 255;
  if (options.independent)
    return Refusal(Status::Invalid("independent",
                                   "cannot be used when reserving, because each reservation takes "
                                   "room from the next; leave it out"));
  if (options.idempotency_key.size() > kLongestKey)
    return Refusal(Status::Invalid("idempotency key",
                                   fmt::format("is too long; use at most {} bytes", kLongestKey)));
  using Made = RecentReplies::Made;
  const auto reserve = [&](Made& made) { return impl_->Reserve(std::move(text), options, made); };
  if (options.idempotency_key.empty()) {
    Made unused;
    return reserve(unused);
  }
  return impl_->replies.Once(options.idempotency_key, FingerprintOf(text, options), impl_->Now(),
                             reserve,
                             [&](const Made& made) { return impl_->Replay(made, options.batch); });
}

Reply Session::Find(const ReservationRef& ref) const {
  TicketBook::Entry entry;
  if (Reply refusal = impl_->LookUp(ref, Code::kNotFound, entry); !refusal.ok()) return refusal;
  const Ticket& ticket = *entry.ticket;
  const auto with_phase = [&](std::string_view phase) {
    return impl_->WithState(ToJson(ticket.decision), ticket.id, phase);
  };
  if (ticket.phase == Phase::kFailed || ticket.phase == Phase::kNominated)
    return {.json = with_phase(NameOf(ticket.phase))};
  const std::optional<Reservation> held = impl_->scheduler->FindReservation(ticket.id);
  if (!held) return {.json = with_phase("Ended")};
  return {.json = JoinObjects(with_phase(NameOf(held->phase)), JsonObject([&](ReplyWriter& out) {
                                out.Key("expiresInSeconds").Write(SecondsLeft(*held, impl_->Now()));
                                WriteCounts(out, "displaced", held->displaced);
                              }))};
}

Reply Session::Confirm(const ReservationRef& ref) {
  TicketBook::Entry entry;
  if (Reply refusal = impl_->LookUp(ref, Code::kConflict, entry); !refusal.ok()) return refusal;
  const ReservationId id = entry.ticket->id;
  const Status status = impl_->scheduler->Confirm(id);
  if (status.ok()) return Find({ref.request, impl_->Spell(id)});
  return Reply::Error(Code::kConflict, status.In(io::Describe(ref.request)).ToString());
}

Reply Session::Release(const ReservationRef& ref) {
  Scheduler& scheduler = *impl_->scheduler;
  const std::optional<TicketBook::Entry> entry = impl_->tickets.Find(ref.request);
  const ObjectRef& name = entry ? entry->workload : ref.request;
  const bool is_latest = entry && (ref.id.empty() || ref.id == impl_->Spell(entry->ticket->id));
  bool released = false;
  if (ref.id.empty()) {
    released = scheduler.Release(name);
  } else if (const std::optional<Reservation> held = scheduler.FindReservation(name)) {
    released = ref.id == impl_->Spell(held->id) && scheduler.Release(held->id);
  }
  if (is_latest) impl_->tickets.Erase(*entry);
  return {.json = fmt::format(R"({{"released":{}}})", released)};
}

Reply Session::ListReservations() const {
  const Clock::Time now = impl_->Now();
  const auto write = [&](ReplyWriter& out, const Reservation& each) {
    WriteName(out, "request", each.binding.value_or(each.workload));
    WriteName(out, "workload", each.workload);
    out.Key("reservationId").Write(impl_->Spell(each.id));
    out.Key("phase").Write(NameOf(each.phase));
    out.Key("expiresInSeconds").Write(SecondsLeft(each, now));
    WriteCounts(out, "held", each.held);
    WriteCounts(out, "displaced", each.displaced);
  };
  return {.json = JsonObject([&](ReplyWriter& out) {
            out.Key("reservations").Array([&] {
              for (const Reservation& each : impl_->scheduler->ListReservations())
                out.Object([&] { write(out, each); });
            });
          })};
}

Reply Session::Rebuild() {
  const Status status = impl_->scheduler->RebuildReservations();
  return status.ok() ? DescribeFleet() : Refusal(status);
}

Reply Session::Impl::Judge(
    const ReservationRef& ref, std::string_view plugin,
    const std::function<void(WaitingPlacement&, const std::string&)>& judge) const {
  TicketBook::Entry entry;
  if (Reply refusal = LookUp(ref, Code::kConflict, entry); !refusal.ok()) return refusal;
  const ObjectRef& request = ref.request;
  const std::shared_ptr<WaitingPlacement> waiting = scheduler->handle().FindWaiting(entry.workload);
  if (waiting == nullptr || !scheduler->FindReservation(entry.ticket->id))
    return Reply::Error(Code::kConflict, io::Describe(request) + " is not waiting");
  const std::vector<std::string> pending = waiting->PendingPlugins();
  if (!plugin.empty() && std::ranges::count(pending, plugin) == 0) {
    return Reply::Error(Code::kConflict,
                        fmt::format("{} waits for {}, not {:?}", io::Describe(request),
                                    fmt::join(pending, " and "), plugin));
  }
  const std::scoped_lock own_verdict(ticking);
  for (const std::string& each : pending) {
    if (plugin.empty() || each == plugin) judge(*waiting, each);
  }
  scheduler->Tick();
  return {};
}

Reply Session::Allow(const ReservationRef& ref, std::string_view plugin) {
  Reply reply = impl_->Judge(ref, plugin, &WaitingPlacement::Allow);
  return reply.ok() ? Find(ref) : std::move(reply);
}

Reply Session::Reject(const ReservationRef& ref, std::string_view message) {
  Reply reply = impl_->Judge(ref, {}, [&](WaitingPlacement& waiting, const std::string& plugin) {
    waiting.Reject(plugin, message.empty() ? "no reason given" : message);
  });
  return reply.ok() ? Find(ref) : std::move(reply);
}

Reply Session::ListWaiting() const {
  Answers answers;
  for (const auto& waiting : impl_->scheduler->handle().ListWaiting()) {
    const std::string pending = JsonObject(
        [&](ReplyWriter& out) { out.List("pendingPlugins", waiting->PendingPlugins()); });
    const std::optional<Reservation> held =
        impl_->scheduler->FindReservation(waiting->request().workload);
    if (!held) continue;
    answers.Repeat(JoinObjects(
        impl_->WithState(ToJson(waiting->decision()), held->id, NameOf(Phase::kWaiting)), pending));
  }
  return {.json = std::move(answers).Finish(true, {}).json};
}

std::optional<Clock::Duration> Session::Impl::Tick() {
  const std::optional<Clock::Time> next = [&] {
    const std::scoped_lock lock(ticking);
    return scheduler->Tick();
  }();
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

}  // namespace placement::frontend
