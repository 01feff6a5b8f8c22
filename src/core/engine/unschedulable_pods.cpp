#include <algorithm>
#include <tuple>
#include "cache/fleet_data.hpp"
#include "cache/room/own_pods.hpp"
#include "placement/engine.hpp"
#include "src/core/engine/placer.hpp"
#include "src/core/engine/prepare.hpp"

namespace placement {
namespace {

UnschedulablePod Describe(const detail::ClusterData& cluster, const detail::PendingPod& pod) {
  const bool may_get_node = cluster.node_count() == 0 ||
                            std::ranges::any_of(cluster.groups.OrDefault(), [](const auto& group) {
                              return group->ordered > 0;
                            });
  return {cluster.name.text(), pod.resident->pod_class->namespace_name.text(), pod.resident->name,
          may_get_node, pod.unschedulable_since};
}

std::string_view ReplicaSetOf(const detail::Resident& pod) {
  for (const auto& label : pod.pod_class->labels.all()) {
    if (label.key.text() == "pod-template-hash") return label.value.text();
  }
  return "";
}

// A member's ReplicaSets are not read. The newest is taken to be the one with the youngest pod,
// among those that run the template's image if any do.
std::string_view NewestReplicaSet(const Replica& replica,
                                  const std::vector<detail::PodOnNode>& on_nodes,
                                  const std::vector<Cow<detail::PendingPod>>& pending) {
  std::tuple<bool, std::int64_t, std::string_view> newest;
  const auto consider = [&](const detail::Resident& pod, std::int64_t time) {
    newest = std::max(newest, {pod.pod_class->image == replica.pod_class->image,
                               time == INT64_MAX ? 0 : time, ReplicaSetOf(pod)});
  };
  for (const detail::PodOnNode& each : on_nodes) consider(*each.pod, each.pod->started);
  for (const auto& each : pending) consider(*each->resident, each->unschedulable_since);
  return std::get<2>(newest);
}

}  // namespace

std::vector<UnschedulablePod> ListUnschedulablePods(const Snapshot& snapshot) {
  const detail::FleetData& fleet = detail::Access::Data(snapshot);
  std::vector<UnschedulablePod> pods;
  for (const auto& entry : fleet.clusters.by_name()) {
    const detail::ClusterData& cluster = fleet.clusters[entry.slot];
    cluster.pending.ForEach([&](const std::string& /*key*/, const auto& pod) {
      if (pod->unschedulable) pods.push_back(Describe(cluster, *pod));
    });
  }
  return pods;
}

Result<std::vector<UnschedulablePod>> Engine::UnschedulablePodsOf(const Snapshot& snapshot,
                                                                  const Request& request,
                                                                  std::string_view cluster) const
    try {
  const detail::FleetData& fleet = detail::Access::Data(snapshot);
  const std::optional<Slot> slot = fleet.clusters.Find(cluster);
  std::vector<UnschedulablePod> pods;
  Prepared prepared;
  if (!slot || Prepare(impl_->pipeline, snapshot, request, prepared)) return pods;
  const detail::ClusterData& member = fleet.clusters[*slot];
  for (const Replica& replica : prepared.pods.In(*slot)) {
    const detail::PodOwner owner(fleet, prepared.RequestFor(request), replica);
    const std::vector<Cow<detail::PendingPod>> pending = owner.PendingPods(member);
    if (pending.empty()) continue;
    const std::string_view newest = NewestReplicaSet(replica, owner.PodsOnNodes(member), pending);
    for (const auto& pod : pending) {
      if (pod->unschedulable)
        pods.emplace_back(Describe(member, *pod)).is_outdated =
            ReplicaSetOf(*pod->resident) != newest;
    }
  }
  return pods;
} catch (const std::exception& error) {
  return StatusOf(error);
}

}  // namespace placement
