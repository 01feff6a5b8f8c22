#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "placement/plugin/handle.hpp"
#include "placement/plugin/plugin.hpp"
#include "placement/scheduler.hpp"

namespace placement {

// One reservation. Only the thread that has its workload locked changes it.
struct Entry {
  std::string key;  // Its WorkloadKey.
  Request request;
  Decision decision;
  CycleState state;
  std::optional<Clock::Time> earlier_expiry;  // Set if it replaced a reservation.
  ReservationId id = ReservationId::kNone;
};
using Party = std::vector<std::shared_ptr<Entry>>;  // Permitted together or not at all.

// The placements that wait on permits. It holds no thread: verdicts queue up until they are taken.
class WaitingRoom : public std::enable_shared_from_this<WaitingRoom> {
 public:
  struct Wait {
    std::string plugin;
    Clock::Duration timeout;
  };
  struct Verdict {
    Party party;
    std::optional<Failure> rejection;
  };

  WaitingRoom(std::shared_ptr<const Clock> clock, std::function<void()> wake)
      : clock_(std::move(clock)), wake_(std::move(wake)) {}

  // `waits` has an entry for each of the party. Returns the first deadline.
  Clock::Time Admit(const Party& party, const std::vector<std::vector<Wait>>& waits);

  [[nodiscard]] std::shared_ptr<WaitingPlacement> Find(const std::string& key) const;
  [[nodiscard]] std::vector<std::shared_ptr<WaitingPlacement>> List() const;
  // Rejects the workload's party, and stops listing the workload at once.
  void Dismiss(const std::string& key, std::string_view message);

  // Times out what is due. Returns a verdict whose party `claim` accepts, and unlists that party.
  std::optional<Verdict> TakeVerdict(const std::function<bool(const Party&)>& claim);
  [[nodiscard]] std::optional<Clock::Time> NextDeadline() const;

 private:
  class Seat;
  struct Table;

  void Conclude(Table& table, std::optional<Failure> rejection);
  void TimeOut(Table& table, Clock::Time now);

  std::shared_ptr<const Clock> clock_;
  std::function<void()> wake_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Seat>> seats_;
  std::multimap<Clock::Time, std::shared_ptr<Table>> deadlines_;  // Each open table's next.
  std::list<std::shared_ptr<Table>> concluded_;
};

}  // namespace placement
