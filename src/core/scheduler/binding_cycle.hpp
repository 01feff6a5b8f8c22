#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "src/core/scheduler/ledger.hpp"
#include "src/core/scheduler/services.hpp"

namespace placement {

// What happens to a decision once its room is taken: reserve, permit, wait, bind, confirm, and the
// way back from each. The caller has the workloads locked.
class BindingCycle {
 public:
  explicit BindingCycle(Services& services) : services_(services), ledger_(services.options.wake) {}

  [[nodiscard]] ReservationLedger& ledger() { return ledger_; }
  [[nodiscard]] const ReservationLedger& ledger() const { return ledger_; }

  // Records a new reservation, ending the one that it replaces.
  void Open(const std::shared_ptr<Entry>& entry);
  // Runs the reservers and permitters, with the permit lock held or not. Returns whether the party
  // may be bound now; if not, it waits or has been rolled back.
  bool Permit(const Party& party, bool has_permit_lock);
  void Bind(const Party& party);
  // Acts on the end of a wait.
  void Resume(const WaitingRoom::Verdict& verdict);

  // In these two, `line` is the workload's line of the ledger.
  Status Confirm(const std::string& key, const ReservationLedger::Line& line);
  void Release(const std::string& key, const ReservationLedger::Line& line);
  // Also drops what earlier reservations left, and the workload's nomination.
  void ReleaseAll(const std::string& key);
  void Expire(const std::string& key);

  // Tells plugins and the event recorder of a request that found no place.
  void Unplaced(const Request& request, const Decision& decision);
  // Has the host evict the decision's victims. What fails becomes a warning.
  void Evict(const Request& request, Decision& decision);

  [[nodiscard]] Ticket TicketFor(const Entry& entry) const;
  [[nodiscard]] std::unique_lock<std::mutex> LockPermits() {
    return std::unique_lock(permit_mutex_);
  }

 private:
  std::optional<Failure> RunReservers(const Party& party);
  std::optional<Failure> RunPermitters(const Party& party,
                                       std::vector<std::vector<WaitingRoom::Wait>>& waits);
  // Returns whether anything bound it.
  Result<bool> RunBinders(Entry& entry);
  void Confirm(Entry& entry);
  void Unreserve(Entry& entry);
  // Calls a method that has no way to fail; if it throws, that is recorded as an event.
  template <typename Point, typename Method>
  void Notify(const Stage<Point>& stage, Method method, const Request& request,
              const Decision& decision, CycleState& state);
  // Ends a current reservation. What it took over from an earlier one stays, under a new id.
  void GiveBack(Entry& entry);
  // Ends the reservation. If it was not confirmed, its decision fails with `why`.
  void End(const std::string& key, const ReservationLedger::Line& line, std::string_view why);
  void RollBack(Entry& entry, const Failure& failure);
  void MarkWaiting(const Party& party, bool waiting);
  void RecordFailure(const Decision& decision) const;
  [[nodiscard]] bool IsCurrent(const Entry& entry) const;

  Services& services_;
  ReservationLedger ledger_;
  std::mutex permit_mutex_;
};

}  // namespace placement
