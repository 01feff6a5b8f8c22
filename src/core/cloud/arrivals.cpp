#include "src/core/cloud/arrivals.hpp"

#include <algorithm>
#include <utility>

namespace placement::scaling {

Losses Arrivals::Review(std::int32_t target, std::span<const Instance> instances, Clock::Time now,
                        Clock::Duration provision_time) {
  Losses losses;
  std::int64_t missing = target;
  std::vector<std::pair<Clock::Time, std::string>> starting;
  for (const Instance& instance : instances) {
    if (instance.state == Instance::State::kDeleting) continue;
    if (!instance.node_name.empty()) {
      --missing;
    } else if (instance.error) {
      --missing;
      losses.failed.push_back(instance);
    } else {
      const auto seen = first_seen_.find(instance.id);
      starting.emplace_back(seen == first_seen_.end() ? now : seen->second, instance.id);
    }
  }
  first_seen_.clear();
  for (const auto& [seen, id] : starting) first_seen_.emplace(id, seen);

  missing = std::max<std::int64_t>(missing, 0);
  std::int64_t expected = 0;
  for (const Awaited& each : awaited_) expected += each.nodes;
  if (missing > expected) awaited_.push_back({missing - expected, now});
  Withdrawn(expected - missing);

  std::int64_t overdue = 0;
  for (const Awaited& each : awaited_) {
    if (now - each.since >= provision_time) overdue += each.nodes;
  }
  // Giving up an order that has no instance destroys nothing, so those go first.
  losses.unfilled = static_cast<std::int32_t>(
      std::clamp<std::int64_t>(missing - std::ssize(starting), 0, overdue));
  std::ranges::sort(starting);
  starting.resize(static_cast<std::size_t>(overdue - losses.unfilled));
  losses.stuck.reserve(starting.size());
  for (auto& [seen, id] : starting) losses.stuck.push_back(std::move(id));
  return losses;
}

void Arrivals::Withdrawn(std::int64_t nodes) {
  while (nodes > 0 && !awaited_.empty()) {
    const std::int64_t settled = std::min(nodes, awaited_.front().nodes);
    nodes -= settled;
    awaited_.front().nodes -= settled;
    if (awaited_.front().nodes == 0) awaited_.pop_front();
  }
}

}  // namespace placement::scaling
