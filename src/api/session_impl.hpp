#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "src/api/recent_replies.hpp"
#include "src/api/session.hpp"
#include "src/api/ticket_book.hpp"
#include "src/io/update_fleet.hpp"
#include "src/scheduler/ticker.hpp"

namespace placement::api {

struct Session::Impl {
  explicit Impl(SessionOptions given) : options(std::move(given)) {}

  [[nodiscard]] Clock::Time Now() const { return scheduler->handle().clock().Now(); }
  [[nodiscard]] std::shared_ptr<const LoadedFleet> Known() const;
  void SetKnown(LoadedFleet fleet);
  using Updater = decltype(&io::ApplyToFleet);
  Reply Update(Updater update, std::string text, std::string_view cluster);

  // What the engine accepts. With `amending`, as changes to the snapshot's bindings.
  Result<LoadedRequests> Read(std::string text, const Snapshot& snapshot, bool amending) const;
  // Reads the requests of Decide or Reserve into `loaded`.
  Reply ReadCall(std::string text, const CallOptions& call, LoadedRequests& loaded) const;

  std::optional<Clock::Duration> Tick();
  // If the placement waits for `plugin`, calls `judge` with that or, if it is empty, with each.
  Reply Judge(const ObjectRef& request, std::string_view plugin,
              const std::function<void(WaitingPlacement&, const std::string&)>& judge) const;

  const SessionOptions options;
  TicketBook tickets;
  RecentReplies replies;
  Clock::Time swept;

  std::mutex updating;  // Held through a whole Apply, Delete or Adopt.
  mutable std::mutex known_mutex;
  std::shared_ptr<const LoadedFleet> known = std::make_shared<const LoadedFleet>();

  // Like the scheduler's, but with threads of its own: a what-if keeps them for long, and a
  // decision would wait for one.
  std::optional<Engine> what_if_engine;
  std::unique_ptr<Scheduler> scheduler;
  Ticker ticker;  // Last, so that it stops first.
};

}  // namespace placement::api
