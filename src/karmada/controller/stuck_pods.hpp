#pragma once

#include <map>
#include <set>
#include <string>

#include "placement/controller.hpp"
#include "placement/engine.hpp"

namespace placement::controller {

// Finds the pods that their member's scheduler has called unschedulable for a while. Time does not
// count while their cluster's nodes are not known, or while it has nodes on order.
class StuckPods {
 public:
  StuckPods(Engine engine, Duration patience) : engine_(std::move(engine)), patience_(patience) {}

  // Looks at the fleet, if next_scan() has come. Returns whether it did, and found any.
  bool Scan(const Snapshot& fleet, Time now);
  [[nodiscard]] Time next_scan() const { return next_scan_; }

  // Whether one that the last scan found is still unschedulable, and is a replica of `binding`.
  [[nodiscard]] bool AnyOf(const Request& binding, const Snapshot& fleet) const;

 private:
  using Place = std::pair<std::string, std::string>;  // Cluster and namespace.

  const Engine engine_;
  const Duration patience_;
  Time next_scan_ = Time::min();
  std::map<std::pair<Place, std::string>, Time> first_seen_;  // Of each unschedulable pod.
  std::map<Place, std::set<std::string>> stuck_;              // The pods' names.
};

}  // namespace placement::controller
