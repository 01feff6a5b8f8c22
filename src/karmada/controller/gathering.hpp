#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "placement/controller.hpp"
#include "placement/engine.hpp"

// A member's scheduler spreads pods out. If small pods come first, they break up every node, and
// the large pods that follow fit nowhere. So when new workloads of unlike sizes pour into a fleet
// that they may fill, the controller lets them gather, and then sends the large ones first.
namespace placement::controller {

// Says whether new bindings should wait for those that follow.
class Gathering {
 public:
  explicit Gathering(Duration longest) : longest_(longest) {}

  // Takes note of a binding that has yet to be placed. Returns whether it should wait.
  bool Join(const Request& binding, const Snapshot& fleet, Time now);
  // When those that wait are to be decided. Nothing while none waits.
  [[nodiscard]] std::optional<Time> end() const;
  void Disperse() { since_.reset(); }

 private:
  struct Arrival {
    Time time;
    double cores = 0;  // Of one pod.
    std::int32_t replicas = 0;
  };

  [[nodiscard]] bool MayFill(const Snapshot& fleet, Time now);

  const Duration longest_;
  std::deque<Arrival> recent_;
  std::optional<Time> since_;
  double free_cores_ = 0;
  Time measure_at_ = Time::min();
};

// The positions of `requests` with the largest pods first, if fewer replicas are then refused than
// in the order that they have.
[[nodiscard]] std::vector<std::size_t> BestOrder(const Engine& engine, const Snapshot& fleet,
                                                 std::span<const Request> requests,
                                                 const DecideOptions& options);

}  // namespace placement::controller
