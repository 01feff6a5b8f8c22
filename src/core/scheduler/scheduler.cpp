#include "placement/scheduler.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "cache/fleet_data.hpp"
#include "src/core/engine/placer.hpp"
#include "src/core/engine/rebuild.hpp"
#include "src/core/scheduler/binding_cycle.hpp"
#include "src/core/scheduler/committer.hpp"
#include "src/core/scheduler/reservations.hpp"
#include "src/core/scheduler/workload_locks.hpp"

namespace placement {
namespace {

using detail::Access;
using Phase = Ticket::Phase;

// A burst is published this many units at a time: enough to share the cost of copying the blocks
// that they touch, and few enough that checking them again holds other writers off only briefly.
constexpr std::size_t kUnitsPerCommit = 128;

class SteadyClock final : public Clock {
 public:
  [[nodiscard]] Time Now() const override { return std::chrono::steady_clock::now(); }
};

Status NoReservation() {
  return Status::Of(Status::Code::kNotFound,
                    "the workload has no reservation, or its reservation has expired or been "
                    "replaced; schedule it again");
}

bool NamesTwice(std::span<const Request> requests) {
  std::set<std::string> keys;
  return requests.size() > 1 && !std::ranges::all_of(requests, [&](const Request& each) {
           return keys.insert(detail::WorkloadKey(each.workload)).second;
         });
}

}  // namespace

class Scheduler::Impl {
 public:
  Impl(SchedulerOptions options, Engine engine)
      : services(std::move(options), std::move(engine)), cycle(services) {}

  // `earlier` is empty, or has a decision for each request.
  std::vector<Ticket> Submit(std::span<const Request> requests, std::span<const Unit> units,
                             std::vector<Decision> earlier, const DecideOptions& options) {
    std::vector<Ticket> tickets(requests.size());
    if (NamesTwice(requests)) {
      for (std::size_t i = 0; i < requests.size(); ++i) {
        tickets[i].decision = {.request = requests[i].binding.value_or(requests[i].workload),
                               .failure = Failure{FailureReason::kInvalidRequest,
                                                  "a workload is named twice in one call"}};
      }
      return tickets;
    }
    const bool recheck = !earlier.empty();
    earlier.resize(requests.size());

    ActOnWhatIsDue();
    const std::vector<Request> lowered = LowerDisplaced(requests);
    if (!lowered.empty()) requests = lowered;
    // After a conflict fewer units are decided at once, since all those behind one are decided
    // again.
    for (std::size_t most = kUnitsPerCommit; !units.empty();) {
      const std::span some = units.first(std::min(units.size(), most));
      const std::size_t settled = Settle({options, requests, earlier, recheck}, some, tickets);
      most = std::min(kUnitsPerCommit, 2 * settled);
      units = units.subspan(settled);
      ActOnWhatIsDue();
    }
    return tickets;
  }

  // What another thread has locked is left to that thread, which comes here when it is done.
  void ActOnWhatIsDue() {
    while (ResumeOne() || ExpireOne() || ReportOneDisplaced()) {
    }
  }

  // Without an `id`, these three act on whichever reservation the workload has.
  Status Confirm(const std::string& key, std::optional<ReservationId> id) {
    ActOnWhatIsDue();
    Status status = NoReservation();
    {
      const WorkloadLocks::Guard guard = locks.Lock({key});
      const std::optional<ReservationLedger::Line> line = cycle.ledger().Find(key);
      if (line && line->id == id.value_or(line->id)) status = cycle.Confirm(key, *line);
    }
    ActOnWhatIsDue();
    return id ? status : status.In(detail::WorkloadOf(key).name);
  }

  bool Release(const std::string& key, std::optional<ReservationId> id) {
    ActOnWhatIsDue();
    bool freed = false;
    {
      const WorkloadLocks::Guard guard = locks.Lock({key});
      const std::optional<ReservationLedger::Line> line = cycle.ledger().Find(key);
      freed = Find(key, id).has_value();
      if (!id) {
        freed =
            freed || Access::Data(services.GetSnapshot()).nominated_clusters.Find(key) != nullptr;
        cycle.ReleaseAll(key);
      } else if (line && line->id == id) {
        cycle.Release(key, *line);
      }
    }
    ActOnWhatIsDue();
    return freed;
  }

  [[nodiscard]] std::optional<Reservation> Find(const std::string& key,
                                                std::optional<ReservationId> id) const {
    const std::optional<ReservationLedger::Line> line = cycle.ledger().Find(key);
    if (!line || line->id != id.value_or(line->id)) return std::nullopt;
    return ReservationOf(Access::Data(services.GetSnapshot()), key, *line);
  }

  Services services;
  BindingCycle cycle;
  WorkloadLocks locks;

 private:
  // Decides and commits some of the units, from the first, and takes them through permit and bind.
  // Returns how many.
  std::size_t Settle(Committer::Call call, std::span<const Unit> units, std::span<Ticket> tickets) {
    std::vector<std::string> keys;
    for (const Unit& unit : units) {
      for (const std::size_t i : unit.members) {
        keys.push_back(detail::WorkloadKey(call.requests[i].workload));
        call.grouped = call.grouped || call.requests[i].pod_group;
      }
    }
    // Without the locks the deadline has passed, so every decision fails and nothing is published.
    const std::optional<WorkloadLocks::Guard> guard =
        locks.Lock(std::move(keys), call.options.deadline);
    Committer::Committed committed = committer_.Commit(call, units);
    units = units.first(committed.count);

    std::vector<Party> parties(units.size());
    std::vector<bool> permitted(units.size());
    for (std::size_t u = 0; u < units.size(); ++u) {
      parties[u] = Open(call.requests, units[u], call.decisions, tickets);
      permitted[u] = !parties[u].empty() && cycle.Permit(parties[u], call.grouped);
    }
    committed.permits = {};
    for (std::size_t u = 0; u < units.size(); ++u) {
      if (permitted[u]) cycle.Bind(parties[u]);
      auto entry = parties[u].begin();
      for (const std::size_t i : units[u].members) {
        if (tickets[i].phase == Phase::kReserved) tickets[i] = cycle.TicketFor(**entry++);
        if (tickets[i].phase == Phase::kNominated)
          cycle.Evict(call.requests[i], tickets[i].decision);
      }
    }
    return units.size();
  }

  // Sets each member's ticket so far, and returns those that hold room.
  Party Open(std::span<const Request> requests, const Unit& unit, std::span<Decision> decisions,
             std::span<Ticket> tickets) {
    const bool nominated = HasVictims(unit, decisions);
    Party party;
    for (const std::size_t i : unit.members) {
      if (!decisions[i].takes_room()) {
        cycle.Unplaced(requests[i], decisions[i]);
        tickets[i] = {Phase::kFailed, std::move(decisions[i])};
      } else if (nominated) {
        tickets[i] = {Phase::kNominated, std::move(decisions[i])};
      } else {
        tickets[i].phase = Phase::kReserved;
        cycle.Open(party.emplace_back(
            std::make_shared<Entry>(Entry{detail::WorkloadKey(requests[i].workload), requests[i],
                                          std::move(decisions[i]), CycleState()})));
      }
    }
    return party;
  }

  bool ResumeOne() {
    std::vector<Ticket> tickets;
    {
      std::optional<WorkloadLocks::Guard> guard;
      const std::optional<WaitingRoom::Verdict> verdict =
          services.waiting->TakeVerdict([&](const Party& party) {
            std::vector<std::string> keys;
            for (const std::shared_ptr<Entry>& entry : party) keys.push_back(entry->key);
            return Claim(std::move(keys), guard);
          });
      if (!verdict) return false;
      cycle.Resume(*verdict);
      for (const std::shared_ptr<Entry>& entry : verdict->party)
        tickets.push_back(cycle.TicketFor(*entry));
    }
    for (const Ticket& ticket : tickets) {
      if (services.options.on_verdict) services.options.on_verdict(ticket);
    }
    return true;
  }

  bool ExpireOne() {
    std::optional<WorkloadLocks::Guard> guard;
    const std::optional<std::string> key = cycle.ledger().FindExpired(
        services.clock().Now(), [&](const std::string& each) { return Claim({each}, guard); });
    if (key) cycle.Expire(*key);
    return key.has_value();
  }

  bool ReportOneDisplaced() {
    if (!services.options.on_displaced) return false;
    std::optional<Reservation> reservation;
    {
      std::optional<WorkloadLocks::Guard> guard;
      const std::optional<std::string> key =
          services.TakeDisplaced([&](const std::string& each) { return Claim({each}, guard); });
      if (!key) return false;
      reservation = Find(*key, std::nullopt);
    }
    // Its pods may have come since, or a later decision have replaced it.
    if (reservation && !reservation->displaced.empty()) services.options.on_displaced(*reservation);
    return true;
  }

  // Empty unless some request has displaced replicas.
  [[nodiscard]] std::vector<Request> LowerDisplaced(std::span<const Request> requests) const {
    const Snapshot snapshot = services.GetSnapshot();
    std::vector<Request> all;
    for (std::size_t i = 0; i < requests.size(); ++i) {
      std::optional<Request> lowered = WithoutDisplaced(Access::Data(snapshot), requests[i]);
      if (!lowered) continue;
      if (all.empty()) all.assign(requests.begin(), requests.end());
      all[i] = *std::move(lowered);
    }
    return all;
  }

  bool Claim(std::vector<std::string> keys, std::optional<WorkloadLocks::Guard>& guard) {
    std::optional<WorkloadLocks::Guard> taken = locks.TryLock(std::move(keys));
    if (taken) guard.emplace(*std::move(taken));
    return guard.has_value();
  }

  Committer committer_{services, cycle};
};

Scheduler::Scheduler(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Scheduler::~Scheduler() = default;

Result<std::unique_ptr<Scheduler>> Scheduler::Create(SchedulerOptions options) {
  constexpr Clock::Duration kLongest = std::chrono::hours(24 * 365);
  for (const Clock::Duration duration : {options.reserved_for, options.confirmed_for}) {
    if (duration <= Clock::Duration::zero() ||
        (duration > kLongest && duration != SchedulerOptions::kNever)) {
      return Status::Invalid(
          "", "reserved_for and confirmed_for must be positive, and at most a year or kNever");
    }
  }
  Result<Engine> engine = Engine::Create(options.engine);
  if (!engine.ok()) return engine.status();
  if (options.clock == nullptr) options.clock = std::make_shared<SteadyClock>();
  auto impl = std::make_unique<Impl>(std::move(options), *std::move(engine));
  try {
    for (const Stage<Plugin>& stage : impl->services.pipeline.all)
      stage.Call(&Plugin::Start, impl->services);
  } catch (const PluginError& error) {
    return StatusOf(error);
  }
  return std::unique_ptr<Scheduler>(new Scheduler(std::move(impl)));
}

Cache& Scheduler::cache() { return impl_->services.cache; }
const Engine& Scheduler::engine() const { return impl_->services.engine; }
Handle& Scheduler::handle() { return impl_->services; }

Decision Scheduler::Decide(const Request& request, const DecideOptions& options) const {
  Fork fork(impl_->services.GetSnapshot());
  const std::optional<Request> lowered = WithoutDisplaced(Access::Data(fork), request);
  const Request& asked = lowered ? *lowered : request;
  detail::TrimRoom(Access::Data(fork), asked.workload, asked.previous);
  return engine().Decide(Access::Peek(fork), asked, options);
}

Ticket Scheduler::Reserve(const Request& request, const Decision& decision,
                          const DecideOptions& options) {
  const Unit unit{{0}};
  return std::move(impl_->Submit({&request, 1}, {&unit, 1}, {decision}, options).front());
}

Ticket Scheduler::Schedule(const Request& request, const DecideOptions& options) {
  return std::move(ScheduleGang({&request, 1}, options).front());
}

std::vector<Ticket> Scheduler::ScheduleAll(std::span<const Request> requests,
                                           const DecideOptions& options) {
  return impl_->Submit(requests, UnitsOf(requests), {}, options);
}

std::vector<Ticket> Scheduler::ScheduleGang(std::span<const Request> requests,
                                            const DecideOptions& options) {
  if (requests.empty()) return {};
  Unit unit{std::vector<std::size_t>(requests.size())};
  std::iota(unit.members.begin(), unit.members.end(), 0);
  return impl_->Submit(requests, {&unit, 1}, {}, options);
}

Status Scheduler::Confirm(ReservationId id) {
  const std::optional<std::string> key = impl_->cycle.ledger().KeyOf(id);
  return key ? impl_->Confirm(*key, id) : NoReservation();
}

Status Scheduler::Confirm(const ObjectRef& name) {
  return impl_->Confirm(impl_->cycle.ledger().KeyOf(name), std::nullopt);
}

bool Scheduler::Release(ReservationId id) {
  const std::optional<std::string> key = impl_->cycle.ledger().KeyOf(id);
  return key && impl_->Release(*key, id);
}

bool Scheduler::Release(const ObjectRef& name) {
  const std::optional<std::string> nominated =
      FindNominated(Access::Data(impl_->services.GetSnapshot()), name);
  return impl_->Release(nominated ? *nominated : impl_->cycle.ledger().KeyOf(name), std::nullopt);
}

std::optional<Reservation> Scheduler::FindReservation(ReservationId id) const {
  const std::optional<std::string> key = impl_->cycle.ledger().KeyOf(id);
  return key ? impl_->Find(*key, id) : std::nullopt;
}

std::optional<Reservation> Scheduler::FindReservation(const ObjectRef& name) const {
  return impl_->Find(impl_->cycle.ledger().KeyOf(name), std::nullopt);
}

std::vector<Reservation> Scheduler::ListReservations() const {
  const std::vector<std::pair<std::string, ReservationLedger::Line>> lines =
      impl_->cycle.ledger().List();
  const Snapshot snapshot = impl_->services.GetSnapshot();
  std::vector<Reservation> all;
  for (const auto& [key, line] : lines) {
    if (std::optional<Reservation> each = ReservationOf(Access::Data(snapshot), key, line))
      all.push_back(*std::move(each));
  }
  return all;
}

Status Scheduler::RebuildReservations() {
  Services& services = impl_->services;
  std::vector<std::string> keys;
  for (const auto& binding : Access::Data(services.GetSnapshot()).bindings.All())
    keys.push_back(detail::WorkloadKey(binding->workload));
  Status status;
  try {
    const WorkloadLocks::Guard guard = impl_->locks.Lock(std::move(keys));
    std::vector<std::string> unreserved = guard.keys();
    std::erase_if(unreserved, [&](const std::string& key) {
      return impl_->cycle.ledger().Find(key).has_value();
    });
    const Clock::Time expires = services.In(services.options.confirmed_for);
    // A few bindings at a time, so that other writers are not held off for long.
    for (std::span rest(unreserved); !rest.empty();) {
      const std::span some = rest.first(std::min(rest.size(), kUnitsPerCommit));
      rest = rest.subspan(some.size());
      std::vector<std::pair<std::string, std::optional<ObjectRef>>> held;
      services.Transact(some, [&](const Snapshot& latest) {
        Fork fork(latest);
        for (const std::string& key : some) {
          const Request* binding = latest.FindBinding(detail::WorkloadOf(key));
          if (binding != nullptr && HoldWhatIsMissing(services.pipeline, fork, *binding))
            held.emplace_back(key, binding->binding);
        }
        return fork;
      });
      for (const auto& [key, binding] : held)
        impl_->cycle.ledger().Open(
            key, {.phase = Phase::kBound, .expires = expires, .binding = binding});
    }
  } catch (const std::exception& error) {
    status = StatusOf(error);
  }
  impl_->ActOnWhatIsDue();
  return status;
}

std::optional<Clock::Time> Scheduler::Tick() {
  impl_->ActOnWhatIsDue();
  return impl_->cycle.ledger().PlanTick([&] { return impl_->services.waiting->NextDeadline(); });
}

}  // namespace placement
