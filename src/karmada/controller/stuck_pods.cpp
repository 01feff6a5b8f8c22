#include "src/karmada/controller/stuck_pods.hpp"

#include <algorithm>

namespace placement::controller {

bool StuckPods::Scan(const Snapshot& fleet, Time now) {
  if (now < next_scan_) return false;
  next_scan_ = now + patience_ / 4;
  const auto before = std::exchange(first_seen_, {});
  stuck_.clear();
  for (const UnschedulablePod& pod : ListUnschedulablePods(fleet)) {
    if (pod.may_get_node) continue;
    const std::pair key(Place(pod.cluster, pod.namespace_name), pod.name);
    const auto known = before.find(key);
    const Time since = first_seen_[key] = known == before.end() ? now : known->second;
    if (now - since >= patience_) stuck_[key.first].insert(key.second);
  }
  return !stuck_.empty();
}

bool StuckPods::AnyOf(const Request& binding, const Snapshot& fleet) const {
  return std::ranges::any_of(binding.previous, [&](const ClusterReplicas& placed) {
    const auto stuck = stuck_.find({placed.name, binding.workload.namespace_name});
    if (stuck == stuck_.end()) return false;
    const Result<std::vector<UnschedulablePod>> own =
        engine_.UnschedulablePodsOf(fleet, binding, placed.name);
    // If a plugin has failed, deciding the binding puts that into its condition.
    return !own.ok() || std::ranges::any_of(*own, [&](const UnschedulablePod& pod) {
      return stuck->second.contains(pod.name);
    });
  });
}

}  // namespace placement::controller
