#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "placement/controller.hpp"
#include "placement/scheduler.hpp"
#include "src/karmada/controller/binding.hpp"

namespace placement::controller {

// Chooses running replicas to bring back to a cluster that has recovered, or to an earlier affinity
// group, and says how such a move is going. It writes nothing.
//
// Three rules keep it from churning. A cluster takes part only after its readiness and taints have
// been the same for a whole period. A recovery moves each binding once at most, so weights that
// merely drift move nothing. And a move that fails is tried again ever more seldom.
class Homecoming {
 public:
  // What is remembered of one binding. A new leader starts afresh.
  struct Record {
    std::optional<Time> reviewed_at;  // It has had its share of every recovery until then.
    std::optional<Time> deadline;     // Of the migration under way.
    bool goes_whole_way = false;      // That migration is not cut short by the budget.
    int failures = 0;
    Time rest_until = Time::min();
  };
  struct Candidate {
    const Request* binding = nullptr;
    Record* record = nullptr;
    std::optional<Migration> migration;  // Plan sets it, with the room of its Overlap reserved.
  };
  enum class Progress : std::uint8_t { kWaiting, kArrived, kFailed };

  Homecoming(Scheduler& scheduler, const ControllerOptions& options, DecideOptions decide);

  // Takes note of the clusters. Returns whether it is time for Plan.
  bool Watch(Time now);
  [[nodiscard]] Time next_round() const { return budget_ > 0 ? next_round_ : Time::max(); }
  // `candidates` are the bindings that need no decision. Returns how many replicas are to move.
  std::int64_t Plan(std::span<Candidate> candidates, Time now);

  // Whether the binding is between the two writes of its migration, and nothing else has changed.
  [[nodiscard]] static bool IsUnderWay(const BindingState& state, const Request& binding);
  // `is_stuck` says that some of its replicas have no room after all.
  Progress Follow(const Migration& migration, const Request& binding, bool is_stuck, Record& record,
                  Time now) const;

 private:
  struct Standing {
    bool ready = false;
    std::vector<Taint> taints;
    Time steady_at;  // A period after either of them last changed.
  };

  [[nodiscard]] bool AreSteady(const Totals& totals, Time now) const;
  [[nodiscard]] bool MayMove(const Candidate& candidate, Time now) const;
  // It notes in the record if the binding has its share already.
  [[nodiscard]] bool WouldGoHome(const Snapshot& fleet, const Candidate& candidate, Time now) const;
  bool Reserve(const Request& binding, const Totals& overlap);

  Scheduler& scheduler_;
  DecideOptions decide_;
  const std::int64_t budget_;
  const Duration period_;
  std::map<std::string, Standing> clusters_;
  std::deque<std::pair<Time, std::int64_t>> spent_;  // Within the last period.
  Time next_round_ = Time::min();
};

}  // namespace placement::controller
