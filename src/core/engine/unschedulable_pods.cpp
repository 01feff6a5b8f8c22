#include <algorithm>
#include "cache/fleet_data.hpp"
#include "cache/room/own_pods.hpp"
#include "placement/engine.hpp"
#include "src/core/engine/placer.hpp"
#include "src/core/engine/prepare.hpp"

namespace placement {

std::vector<UnschedulablePod> ListUnschedulablePods(const Snapshot& snapshot) {
  const detail::FleetData& fleet = detail::Access::Data(snapshot);
  std::vector<UnschedulablePod> pods;
  for (const auto& entry : fleet.clusters.by_name()) {
    const detail::ClusterData& cluster = fleet.clusters[entry.slot];
    const bool may_get_node =
        cluster.node_count() == 0 ||
        std::ranges::any_of(cluster.groups.OrDefault(),
                            [](const auto& group) { return group->ordered > 0; });
    cluster.pending.ForEach([&](const std::string& /*key*/, const auto& pod) {
      if (!pod->unschedulable) return;
      pods.push_back({cluster.name.text(), pod->resident->pod_class->namespace_name.text(),
                      pod->resident->name, may_get_node});
    });
  }
  return pods;
}

Result<std::vector<std::string>> Engine::UnschedulablePodsOf(const Snapshot& snapshot,
                                                             const Request& request,
                                                             std::string_view cluster) const try {
  const detail::FleetData& fleet = detail::Access::Data(snapshot);
  const std::optional<Slot> slot = fleet.clusters.Find(cluster);
  std::vector<std::string> names;
  Prepared prepared;
  if (!slot || Prepare(impl_->pipeline, snapshot, request, prepared)) return names;
  for (const Replica& replica : prepared.pods.In(*slot)) {
    const detail::PodOwner owner(fleet, prepared.RequestFor(request), replica);
    for (const auto& pod : owner.PendingPods(fleet.clusters[*slot])) {
      if (pod->unschedulable) names.push_back(pod->resident->name);
    }
  }
  return names;
} catch (const std::exception& error) {
  return StatusOf(error);
}

}  // namespace placement
