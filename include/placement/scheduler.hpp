#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "placement/engine.hpp"
#include "placement/host.hpp"
#include "placement/plugin/handle.hpp"

namespace placement {

// Tells a reservation from every other of its Scheduler, those of the same workload included.
enum class ReservationId : std::uint64_t { kNone = 0 };

// What became of a request that was given to a Scheduler. With
// DecideOptions::reserve_partial, a decision that failed may still hold the room of its `partial`.
// Its ticket then goes through the phases of a success, and decision.placement() is what to bind.
struct Ticket {
  enum class Phase : std::uint8_t {
    kFailed,     // decision.failure says why. What was reserved of request.previous stays so.
    kNominated,  // It needs the decision's victims gone. Schedule it again once they are.
    kWaiting,  // It holds its room while permit plugins wait. `on_verdict` will tell how that ends.
    kReserved,  // It holds its room, and the host must Confirm or Release.
    kBound,     // A binder or the HostClient has carried it out, which confirms it.
  };
  Phase phase = Phase::kFailed;
  Decision decision;
  ReservationId id = ReservationId::kNone;  // Set if it holds room, or held it while it waited.
};

// Room that has been promised and that the fleet does not show yet.
struct Reservation {
  ObjectRef workload;
  Ticket::Phase phase = Ticket::Phase::kReserved;  // kWaiting, kReserved, or kBound once confirmed.
  std::vector<ClusterReplicas> held;               // By name; without clusters where none are left.
  Clock::Time expires;
  ReservationId id = ReservationId::kNone;
  std::optional<ObjectRef> binding;  // Request::binding.
  // The replicas that have lost their room, by cluster name. They are not among `held`.
  std::vector<ClusterReplicas> displaced;
};

struct SchedulerOptions {
  // As reserved_for or confirmed_for, for a host that releases every reservation itself.
  static constexpr Clock::Duration kNever = Clock::Duration::max();

  EngineOptions engine;
  std::shared_ptr<const Clock> clock;               // Null for the system's steady clock.
  std::shared_ptr<HostClient> client;               // Null if the host binds and evicts by itself.
  std::shared_ptr<EventRecorder> events;            // May be null.
  std::shared_ptr<const kube::Client> kube_client;  // Only handed on to plugins.

  // How long a reservation lasts without Confirm, and with it if its pods never show.
  Clock::Duration reserved_for = std::chrono::seconds(30);
  Clock::Duration confirmed_for = std::chrono::minutes(5);

  // Called once for each ticket that was kWaiting. It may call the Scheduler.
  std::function<void(const Ticket&)> on_verdict;
  // Called when Tick has work sooner than it last said. It must only signal the thread that ticks.
  std::function<void()> wake;
  // Called when replicas of a reservation have lost their room: their node was taken or removed and
  // no other fits them, or their cluster was deleted. Scheduling the workload again finds room for
  // those replicas, even if request.previous lists them. Like `on_verdict`, it is called from Tick
  // or from a call that reserves, confirms or releases, and it may call the Scheduler.
  std::function<void(const Reservation&)> on_displaced;
};

// An engine and a cache that never promise room twice. Any number of threads may schedule while
// others apply changes. It starts no thread: the host calls Tick.
class Scheduler {
 public:
  // Fails as Engine::Create does, on a duration that is not positive or is over a year, or if a
  // plugin throws in Start.
  static Result<std::unique_ptr<Scheduler>> Create(SchedulerOptions options = {});
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler();

  // Its snapshots count reserved room as taken. A reservation shrinks as its pods arrive there.
  [[nodiscard]] Cache& cache();
  [[nodiscard]] const Engine& engine() const;
  // What plugins get: waiting placements and nominations are reached through it.
  [[nodiscard]] Handle& handle();

  // Decides on the latest snapshot, as if the workload's own reservation were given back.
  [[nodiscard]] Decision Decide(const Request& request, const DecideOptions& options = {}) const;

  // Checks `decision` against the latest state and reserves all of it, or else decides again and
  // reserves that; then permits and binds. It replaces the workload's earlier reservation, but for
  // what that still holds of request.previous.
  Ticket Reserve(const Request& request, const Decision& decision,
                 const DecideOptions& options = {});

  // Decide, then Reserve.
  Ticket Schedule(const Request& request, const DecideOptions& options = {});

  // The same for a burst, highest priority first, and much faster than one at a time. The members
  // of a PodGroup among them are reserved and permitted together or not at all.
  std::vector<Ticket> ScheduleAll(std::span<const Request> requests,
                                  const DecideOptions& options = {});

  // Reserves and permits all of `requests`, or none. Binding cannot be undone, so if one fails to
  // bind, those before it stay bound and those after it fail.
  std::vector<Ticket> ScheduleGang(std::span<const Request> requests,
                                   const DecideOptions& options = {});

  // The calls below name a reservation by its id or by a `name`, which is the workload's or its
  // binding's. A name stands for whichever reservation the workload has now. An id never stands for
  // a later one, so prefer it wherever a workload may have been scheduled again meanwhile.

  // Says that the host has carried the decision out. Fails unless the reservation is kReserved or
  // bound. If all of its clusters have been deleted, it fails and the reservation ends.
  Status Confirm(ReservationId id);
  Status Confirm(const ObjectRef& name);

  // Ends the reservation, and returns whether it still stood. If it was not confirmed, what an
  // earlier reservation held of request.previous stays held, as it does after an expiry.
  bool Release(ReservationId id);
  // Gives back all that the workload holds, and drops its nomination. Returns whether it had
  // either.
  bool Release(const ObjectRef& name);

  // Absent if there is none, or once its pods have taken all of a confirmed one.
  [[nodiscard]] std::optional<Reservation> FindReservation(ReservationId id) const;
  [[nodiscard]] std::optional<Reservation> FindReservation(const ObjectRef& name) const;
  // In the order of their workloads' kinds, namespaces and names.
  [[nodiscard]] std::vector<Reservation> ListReservations() const;

  // After a restart, once the cache is filled: holds, as confirmed, the replicas of its bindings
  // that the fleet does not show yet. Workloads that have a reservation are left alone. Finished
  // Jobs and bindings that only follow others hold nothing.
  Status RebuildReservations();

  // Acts on verdicts, timeouts, expiries and displacements. Returns when to call it next, if ever.
  std::optional<Clock::Time> Tick();

 private:
  class Impl;
  explicit Scheduler(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace placement
