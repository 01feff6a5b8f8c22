#pragma once

#include <map>
#include <string>
#include <vector>

#include "placement/controller.hpp"
#include "placement/engine.hpp"
#include "src/karmada/controller/binding.hpp"

namespace placement::controller {

// Asks the engine each question that another scheduler has answered. It reserves nothing: later
// questions are asked of a fleet that has that scheduler's answers in it.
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
  // A line of JSON for each answer since the last call that ours differs from.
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
  };
  struct Answer {
    Question question;
    ObservedBinding seen;
  };

  // Empty if ours is the same.
  std::string Judge(const Answer& answer, Fork& fork) const;

  const Engine engine_;
  const std::string name_;
  const Duration hold_for_;
  const Duration timeout_;
  std::map<std::string, Entry> entries_;
  std::vector<Answer> answers_;
  bool begun_ = false;
  std::size_t compared_ = 0;
};

}  // namespace placement::controller
