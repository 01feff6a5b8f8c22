#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "placement/io.hpp"
#include "placement/rightsize.hpp"
#include "placement/scheduler.hpp"
#include "src/frontends/session/reservation_ref.hpp"

// A Scheduler that speaks JSON. The C API and the HTTP service are both built on it.
namespace placement::frontend {

// A request with this label, of the value "required", waits for Allow or Reject.
inline constexpr std::string_view kApprovalLabel = "placement/approval";

struct Reply {
  using Code = Status::Code;

  // {"error": {"code": "Invalid", "message": "..."}}
  static Reply Error(Code code, std::string_view message);

  [[nodiscard]] bool ok() const { return code == Code::kOk; }

  Code code = Code::kOk;
  std::string json;     // One object, also on an error.
  std::string message;  // Of an error.
  // Of the decisions that this call made.
  std::size_t scheduled = 0;
  std::size_t unschedulable = 0;
};

// The same body for a front end's own errors, such as "Unauthorized".
[[nodiscard]] std::string ErrorJson(std::string_view code, std::string_view message);

struct SessionOptions {
  Configuration configuration{DefaultProfile()};
  int threads = 0;  // The most that one call uses; 0 for all of the machine's.
  Clock::Duration reserved_for = SchedulerOptions().reserved_for;
  Clock::Duration confirmed_for = SchedulerOptions().confirmed_for;
  std::size_t max_batch = 10'000;  // Requests in one call.
  std::shared_ptr<const Clock> clock;
};

struct CallOptions {
  // Without it the text must hold one request, and the reply is its decision. With it the reply is
  // {"decisions": [...], "notes": [...]}, in input order.
  bool batch = false;
  DecideOptions decide;
  bool independent = false;  // For Decide: none sees the room that another took.
  bool gang = false;         // For Reserve: all or none.
  // For Reserve. A call with the key and text of a recent one gets that one's decisions, each
  // with the phase that it has now, and reserves nothing. The same key with another text is a
  // conflict.
  std::string idempotency_key;
  bool together = false;  // For Decide and CountCapacity: as the flag --together.
};

// As the flags of `placement whatif`.
struct WhatIfCall {
  std::vector<std::string> lose;
  std::string each;
  bool rebalance = false;
  std::optional<std::int64_t> max_moves;
  std::string compare_profile;
  Deadline deadline;
  bool strict = false;
  std::vector<std::string> lose_nodes;  // Label selectors.
  std::string each_nodes;
  std::vector<std::string> local;
  bool fixes = false;
};

// As the flags of `placement rightsize`.
struct RightsizeCall {
  std::string survive;
  std::vector<std::string> local;
  std::optional<std::int64_t> max_moves;
  Deadline deadline;
};

[[nodiscard]] Result<RightsizeOptions> OptionsOf(const RightsizeCall& call);

// The options for WhatIf, without changes or progress.
Result<WhatIfOptions> OptionsOf(const WhatIfCall& call, int threads);

// Safe to call from any thread. Text is JSON or YAML, as in the command line's files. A call that
// is refused changes nothing. One thread of its own acts on timeouts and expiries.
class Session {
 public:
  static Result<std::unique_ptr<Session>> Create(const SessionOptions& options = {});
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  // For filling the cache by other means. Hand what LoadFleet returns to Adopt.
  [[nodiscard]] Scheduler& scheduler();
  void Adopt(LoadedFleet fleet);

  // `cluster` owns the members that name no owner. Delete needs only each object's type and
  // metadata, and passes over those that are unknown.
  // Both give {"snapshot": 17, "objects": 3, "notes": [...]}.
  Reply Apply(std::string text, std::string_view cluster = {});
  Reply Delete(std::string text, std::string_view cluster = {});
  // As FleetUpdater::Replace. The reply also has "deleted".
  Reply Replace(std::string text, std::string_view cluster, std::string_view kind);
  // {"snapshot": 17, "clusters": 3, "nodes": 40}
  [[nodiscard]] Reply DescribeFleet() const;

  // Takes no room.
  [[nodiscard]] Reply Decide(std::string text, const CallOptions& options = {}) const;
  // {"capacities": [...], "notes": [...]}, with the lines of `capacity -o json`.
  [[nodiscard]] Reply CountCapacity(std::string text, const CallOptions& options = {}) const;
  // Each decision also has a "phase": Failed, Nominated, Waiting or Reserved. It replaces the
  // workload's earlier reservation, so a workload never holds room twice. One that holds room has a
  // "reservationId".
  Reply Reserve(std::string text, const CallOptions& options = {});

  // These give the decision with its "phase" as it is now, which may also be Confirmed or Ended,
  // "expiresInSeconds" while it holds room, and "displaced" if replicas have lost theirs. What has
  // ended is remembered for `confirmed_for`, and is kNotFound after that. An id that a later
  // reservation has replaced is kNotFound for Find, and kConflict for the others.
  [[nodiscard]] Reply Find(const ReservationRef& ref) const;
  Reply Confirm(const ReservationRef& ref);  // kConflict unless it is Reserved or Confirmed.
  // An empty `plugin` stands for all that are pending. kConflict unless it waits for the plugin.
  Reply Allow(const ReservationRef& ref, std::string_view plugin = {});
  Reply Reject(const ReservationRef& ref, std::string_view message = {});
  // {"released": true}, or false if it held nothing. It cannot fail, so that it can be retried.
  Reply Release(const ReservationRef& ref);
  // {"reservations": [...]}: all that hold room, those that Rebuild made included.
  [[nodiscard]] Reply ListReservations() const;
  // After a restart: holds the replicas that bindings have and the fleet does not show yet. Replies
  // as DescribeFleet.
  Reply Rebuild();
  // {"decisions": [...]}, each with its "pendingPlugins".
  [[nodiscard]] Reply ListWaiting() const;

  // The object of `rightsize -o json`.
  [[nodiscard]] Reply Rightsize(const RightsizeCall& call) const;

  // `changes` is as -f, and may be empty. `go_on` may stop the work.
  // {"fits": false, "bindings": [...], "scenarios": [...], "notes": [...]}. The bindings are the
  // lines of `whatif -o json`.
  [[nodiscard]] Reply WhatIf(std::string changes, const WhatIfCall& call,
                             const std::function<bool()>& go_on = {}) const;

 private:
  struct Impl;
  explicit Session(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace placement::frontend
