#pragma once

#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "placement/controller.hpp"
#include "placement/engine.hpp"
#include "src/karmada/controller/binding.hpp"

namespace placement::controller {

// Asks the engine each question that another scheduler has answered. It reserves nothing: later
// questions are asked of a fleet that has that scheduler's answers in it.
//
// An answer is often heard of only after its pods exist, above all the first of its kind, which
// waits for that kind's workloads to be listed. So the shadow keeps the last few seconds of the
// fleet, and asks of the latest snapshot that does not show the answer yet.
class Shadow {
 public:
  Shadow(Engine engine, const ControllerOptions& options)
      : engine_(std::move(engine)),
        name_(options.scheduler_name),
        hold_for_(options.hold_for),
        timeout_(options.timeout) {}

  void Observe(ObservedBinding observed, Time now);
  // Says that the bindings so far are all that there were. A later one began on no cluster, even if
  // it has been answered by the time that it is first seen.
  void Begin() { begun_ = true; }
  // A line of JSON for each answer since the last call that ours differs from. Call it at least
  // once a second.
  std::vector<std::string> Compare(const Snapshot& fleet, Time now);

  [[nodiscard]] std::size_t compared() const { return compared_; }

 private:
  // What an answer changes of its request.
  struct Question {
    Totals previous;
    std::vector<std::string> applied_on;
    std::string group;
    bool fresh = false;
    std::shared_ptr<const Request> placed_as;
  };
  struct Entry {
    ObservedBinding seen;
    Question open;
    std::int64_t answered_generation = 0;
    std::optional<Condition> answered;
    Time placed_at;
    // What the binding's status said of each cluster when that cluster's summary last changed. A
    // summary lags behind the status by seconds, and shows only these replicas.
    std::vector<std::string> summed_up_on;
    std::vector<MemberStatus> summed_up;
  };
  struct Answer {
    Question question;
    ObservedBinding seen;
  };

  void Remember(const Snapshot& fleet, Time now);
  // The binding with only the status that the summaries have caught up with.
  [[nodiscard]] Request AsSummedUp(const ObservedBinding& seen) const;
  // Whether the fleet already shows any of the replicas that the answer has added.
  [[nodiscard]] bool Shows(const Snapshot& fleet, const Answer& answer) const;
  std::vector<std::string> JudgeAll(const Snapshot& fleet, Time now);
  // Empty if ours is the same.
  std::string Judge(const Answer& answer, Fork& fork) const;

  const Engine engine_;
  const std::string name_;
  const Duration hold_for_;
  const Duration timeout_;
  std::map<std::string, Entry> entries_;
  std::vector<Answer> answers_;
  std::deque<std::pair<Time, Snapshot>> history_;  // The latest first.
  bool begun_ = false;
  std::size_t compared_ = 0;
};

}  // namespace placement::controller
