#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "placement/cloud_provider.hpp"

namespace placement::scaling {

// What a group was ordered and will not deliver.
struct Losses {
  std::vector<Instance> failed;
  std::vector<std::string> stuck;  // Ids of overdue instances.
  std::int32_t unfilled = 0;       // Overdue orders that have no instance.

  [[nodiscard]] std::int32_t overdue() const {
    return static_cast<std::int32_t>(stuck.size()) + unfilled;
  }
  [[nodiscard]] std::int32_t total() const {
    return static_cast<std::int32_t>(failed.size()) + overdue();
  }
};

// Since when each of a group's missing nodes has been awaited. A provider does not say which order
// a node belongs to, so each arrival settles the oldest: no order is given up before its time.
class Arrivals {
 public:
  void Expect(std::int32_t nodes, Clock::Time now) { awaited_.push_back({nodes, now}); }

  // Takes in the group's state. Nodes that someone else ordered are awaited from now on.
  Losses Review(std::int32_t target, std::span<const Instance> instances, Clock::Time now,
                Clock::Duration provision_time);

  // Says that so many overdue nodes were taken off the target.
  void Withdrawn(std::int64_t nodes);

 private:
  struct Awaited {
    std::int64_t nodes = 0;
    Clock::Time since;
  };

  std::deque<Awaited> awaited_;  // Oldest first.
  std::map<std::string, Clock::Time, std::less<>>
      first_seen_;  // Of instances that have not joined.
};

}  // namespace placement::scaling
