#include "src/karmada/controller/stuck_pods.hpp"

#include <algorithm>
#include <utility>

#include "cache/fleet_data.hpp"
#include "cache/room/own_pods.hpp"
#include "src/core/engine/cycle.hpp"
#include "src/core/engine/placer.hpp"

namespace placement::controller {
namespace {

bool AwaitsNodes(const detail::ClusterData& cluster) {
  return std::ranges::any_of(cluster.groups.OrDefault(),
                             [](const auto& group) { return group->ordered > 0; });
}

bool OwnsAny(const detail::PodOwner& owner, const detail::ClusterData& cluster,
             const std::set<std::string>& names) {
  return std::ranges::any_of(owner.PendingPods(cluster), [&](const auto& pod) {
    return pod->unschedulable && names.contains(pod->resident->name);
  });
}

}  // namespace

bool StuckPods::Scan(const Snapshot& fleet, Time now) {
  if (now < next_scan_) return false;
  next_scan_ = now + patience_ / 4;
  const auto before = std::exchange(first_seen_, {});
  stuck_.clear();
  const detail::FleetData& data = detail::Access::Data(fleet);
  for (const auto& entry : data.clusters.by_name()) {
    const detail::ClusterData& cluster = data.clusters[entry.slot];
    if (cluster.node_count() == 0 || AwaitsNodes(cluster)) continue;
    cluster.pending.ForEach([&](const std::string& /*key*/, const auto& pod) {
      if (!pod->unschedulable) return;
      const std::pair key(
          Place(cluster.name.text(), pod->resident->pod_class->namespace_name.text()),
          pod->resident->name);
      const auto known = before.find(key);
      const Time since = first_seen_[key] = known == before.end() ? now : known->second;
      if (now - since >= patience_) stuck_[key.first].insert(key.second);
    });
  }
  return !stuck_.empty();
}

bool StuckPods::AnyOf(const Request& binding, const Snapshot& fleet) const try {
  const detail::FleetData& data = detail::Access::Data(fleet);
  for (const ClusterReplicas& placed : binding.previous) {
    const auto names = stuck_.find({placed.name, binding.workload.namespace_name});
    if (names == stuck_.end()) continue;
    const std::optional<Slot> slot = data.clusters.Find(placed.name);
    Outcome prepared;
    if (!slot || Prepare(detail::Access::ImplOf(engine_).pipeline, fleet, binding, prepared))
      continue;
    for (const Replica& replica : prepared.replicas) {
      const detail::PodOwner owner(data, prepared.RequestFor(binding), replica);
      if (OwnsAny(owner, data.clusters[*slot], names->second)) return true;
    }
  }
  return false;
} catch (const std::exception&) {
  return true;  // A plugin has failed. Deciding the binding puts that into its condition.
}

}  // namespace placement::controller
