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

// Identifies a reservation within its Scheduler. Each reservation of a workload has its own id.
enum class ReservationId : std::uint64_t { kNone = 0 };

// What became of a request that was given to a Scheduler. With
// DecideOptions::reserve_partial, a decision that failed may still hold the room of its `partial`.
// Its ticket then goes through the phases of a success, and decision.placement() is what to bind.
struct Ticket {
  enum class Phase : std::uint8_t {
    // decision.failure says why. Room that an earlier reservation had for the replicas of
    // request.previous stays reserved.
    kFailed,
    // The decision's victims must leave first. Schedule the request again once they have.
    kNominated,
    // The room is reserved while permit plugins wait. `on_verdict` will report the outcome.
    kWaiting,
    kReserved,  // The room is reserved, and the host must Confirm or Release.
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
  // The replicas that it still has room for in each cluster, in the order of the clusters' names. A
  // cluster with none is left out.
  std::vector<ClusterReplicas> held;
  Clock::Time expires;
  ReservationId id = ReservationId::kNone;
  std::optional<ObjectRef> binding;  // The request's `binding`.
  // The replicas that have lost their room, by cluster name. They are not among `held`.
  std::vector<ClusterReplicas> displaced;
};

// What Scheduler::Create needs: the engine's options, the host's services and its callbacks.
struct SchedulerOptions {
  // A value for `reserved_for` or `confirmed_for` with which reservations never expire. It suits a
  // host that releases every reservation itself.
  static constexpr Clock::Duration kNever = Clock::Duration::max();

  EngineOptions engine;
  std::shared_ptr<const Clock> clock;               // Null for the system's steady clock.
  std::shared_ptr<HostClient> client;               // Null if the host binds and evicts by itself.
  std::shared_ptr<EventRecorder> events;            // May be null.
  std::shared_ptr<const kube::Client> kube_client;  // Only handed on to plugins.

  // How long a reservation lasts if the host does not confirm it.
  Clock::Duration reserved_for = std::chrono::seconds(30);
  // How long a confirmed reservation lasts if its pods never appear.
  Clock::Duration confirmed_for = std::chrono::minutes(5);

  // Called once for each ticket that was kWaiting. It may call the Scheduler.
  std::function<void(const Ticket&)> on_verdict;
  // Called when Tick must run earlier than the time that it last returned. It must do nothing but
  // signal the thread that calls Tick.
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

  // The cache to which the host applies changes. Its snapshots count reserved room as taken, and a
  // reservation shrinks as its pods arrive in the cache.
  [[nodiscard]] Cache& cache();
  [[nodiscard]] const Engine& engine() const;
  // The Handle that plugins are given. The host reaches waiting placements and nominations through
  // it too.
  [[nodiscard]] Handle& handle();

  // Decides on the latest snapshot, as if the workload's own reservation were given back.
  [[nodiscard]] Decision Decide(const Request& request, const DecideOptions& options = {}) const;

  // Checks that `decision` still holds on the latest state, and reserves all of its room. If it no
  // longer holds, the request is decided again and that decision is reserved. The permit and bind
  // plugins then run. The new reservation replaces the workload's earlier one, except that room
  // which the earlier one still has for the replicas of request.previous stays reserved.
  Ticket Reserve(const Request& request, const Decision& decision,
                 const DecideOptions& options = {});

  // Calls Decide and then Reserve.
  Ticket Schedule(const Request& request, const DecideOptions& options = {});

  // Schedules many requests, highest priority first, and much faster than one call each. The
  // members of a PodGroup among them are reserved and permitted together or not at all.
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

  // Ends the reservation, and returns whether it still existed. If it was not confirmed, the room
  // that an earlier reservation had for the replicas of request.previous stays reserved, as it does
  // after an expiry.
  bool Release(ReservationId id);
  // Gives back all the room that is reserved for the workload, and drops its nomination. Returns
  // whether it had either.
  bool Release(const ObjectRef& name);

  // Returns nothing if there is no such reservation. A confirmed reservation ends once all of its
  // pods have arrived.
  [[nodiscard]] std::optional<Reservation> FindReservation(ReservationId id) const;
  [[nodiscard]] std::optional<Reservation> FindReservation(const ObjectRef& name) const;
  // In the order of their workloads' kinds, namespaces and names.
  [[nodiscard]] std::vector<Reservation> ListReservations() const;

  // Call this after a restart, once the cache is filled. It makes confirmed reservations for the
  // replicas that the cache's bindings list but whose pods the fleet does not show yet. It skips
  // workloads that have a reservation, finished Jobs, and dependencies (see Request::follows).
  Status RebuildReservations();

  // Acts on the verdicts and timeouts of waiting placements, ends expired reservations, and reports
  // replicas that have lost their room. Returns when to call it next, or nothing if no work is due.
  std::optional<Clock::Time> Tick();

 private:
  class Impl;
  explicit Scheduler(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace placement
