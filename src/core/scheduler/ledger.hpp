#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "src/core/scheduler/waiting_room.hpp"

namespace placement {

// Each workload's reservation: its id, its phase, and when it ends. The room itself is in the
// cache. A `key` is a WorkloadKey. Safe from any thread.
class ReservationLedger {
 public:
  struct Line {
    Ticket::Phase phase = Ticket::Phase::kReserved;
    Clock::Time expires;
    std::shared_ptr<Entry> entry;  // Null once it is confirmed.
    ReservationId id = ReservationId::kNone;
    std::optional<ObjectRef> binding;
  };

  explicit ReservationLedger(std::function<void()> wake) : wake_(std::move(wake)) {}

  [[nodiscard]] std::optional<Line> Find(const std::string& key) const;
  [[nodiscard]] std::vector<std::pair<std::string, Line>> List() const;  // In the order of keys.
  // The key of the workload that has this reservation now, if any has.
  [[nodiscard]] std::optional<std::string> KeyOf(ReservationId id) const;
  // The key of the workload whose reservation has a binding of this name, or else the name's own.
  [[nodiscard]] std::string KeyOf(const ObjectRef& name) const;

  // Starts a reservation in place of any that the workload has. It gives `line` a new id.
  ReservationId Open(const std::string& key, Line line);
  // Moves the workload's reservation on. At kBound, it lets go of the entry.
  // REQUIRES: the workload has one.
  void Advance(const std::string& key, Ticket::Phase phase, Clock::Time expires);
  void Erase(const std::string& key);

  // The first workload that has expired by `now` and that `claim` accepts.
  std::optional<std::string> FindExpired(
      Clock::Time now, const std::function<bool(const std::string&)>& claim) const;

  // The sooner of the next expiry and what `other` gives. Anything sooner from now on calls `wake`.
  std::optional<Clock::Time> PlanTick(const std::function<std::optional<Clock::Time>()>& other);

 private:
  void EraseLocked(const std::string& key);
  // Lists the line's expiry, and gives up the lock.
  void SetTimer(const std::string& key, const Line& line, std::unique_lock<std::mutex> lock);

  std::function<void()> wake_;
  mutable std::mutex mutex_;
  std::map<std::string, Line> lines_;
  // These two point at the keys of `lines_`.
  std::unordered_map<ReservationId, const std::string*> by_id_;
  std::unordered_map<std::string, const std::string*> by_binding_;
  std::set<std::pair<Clock::Time, std::string>> expiries_;
  std::uint64_t last_id_ = 0;
  Clock::Time promised_tick_ = Clock::Time::max();
};

}  // namespace placement
