#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include <mutex>
#include "placement/fleet_updater.hpp"
#include "src/frontends/session/recent_replies.hpp"
#include "src/frontends/session/session.hpp"
#include "src/frontends/session/ticker.hpp"
#include "src/frontends/session/ticket_book.hpp"

namespace placement::frontend {

struct Session::Impl {
  explicit Impl(SessionOptions given) : options(std::move(given)) {}

  [[nodiscard]] Clock::Time Now() const { return scheduler->handle().clock().Now(); }

  // What the engine accepts. With `amending`, as changes to the snapshot's bindings.
  Result<LoadedRequests> Read(std::string text, const Snapshot& snapshot, bool amending) const;
  // Reads the requests of Decide or Reserve into `loaded`.
  Reply ReadCall(std::string text, const CallOptions& call, LoadedRequests& loaded) const;

  std::optional<Clock::Duration> Tick();
  // If the placement waits for `plugin`, calls `judge` with that or, if it is empty, with each.
  Reply Judge(const ReservationRef& ref, std::string_view plugin,
              const std::function<void(WaitingPlacement&, const std::string&)>& judge) const;

  // A reservation's id as callers see it. It is empty for kNone.
  [[nodiscard]] std::string Spell(ReservationId id) const;
  // Sets `entry` to the ticket that `ref` names. If a later one has replaced it, fails with
  // `stale`.
  Reply LookUp(const ReservationRef& ref, Reply::Code stale, TicketBook::Entry& entry) const;
  // The decision in JSON, with the members that say where its reservation stands.
  [[nodiscard]] std::string WithState(std::string decision, ReservationId id,
                                      std::string_view phase) const;
  // Reserves, and leaves in `made` what a retry is answered from.
  Reply Reserve(std::string text, const CallOptions& call, RecentReplies::Made& made);
  [[nodiscard]] Reply Replay(const RecentReplies::Made& made, bool batch) const;

  const SessionOptions options;
  // Starts each id, so that one from before a restart names no reservation.
  const std::int64_t started = std::chrono::system_clock::now().time_since_epoch().count();
  TicketBook tickets;
  // Keeps the ticker from taking up a verdict whose outcome the caller is about to report.
  mutable std::mutex ticking;
  RecentReplies replies;
  Clock::Time swept;

  // Like the scheduler's, but with threads of its own: a what-if keeps them for long, and a
  // decision would wait for one.
  std::optional<Engine> what_if_engine;
  std::unique_ptr<Scheduler> scheduler;
  std::optional<FleetUpdater> updater;
  Ticker ticker;  // Last, so that it stops first.
};

}  // namespace placement::frontend
