#include "cache/room/own_pods.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

#include "cache/fleet_data.hpp"

namespace placement::detail {

std::vector<PodOnNode> OwnPods(const ClusterData& cluster, const Origin& origin, SymbolId space) {
  std::vector<Slot> nodes;
  cluster.pods().ForEachClass(origin.selector.value_or(Selector()),
                              [&](const PodClass& pods, std::span<const Slot> on) {
                                if (pods.namespace_name == space)
                                  nodes.insert(nodes.end(), on.begin(), on.end());
                              });
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  std::vector<PodOnNode> found;
  for (const Slot node : nodes) {
    for (const Cow<Resident>& pod : cluster.row(node).residents) {
      if (pod->is_pod && !pod->pod_class->terminating && pod->pod_class->namespace_name == space &&
          origin.Owns(*pod)) {
        found.push_back({node, pod});
      }
    }
  }
  return found;
}

void SortInOrderOfLeaving(const Replica& replica, std::span<PodOnNode> pods) {
  std::ranges::sort(pods, std::greater<>(), [&](const PodOnNode& each) {
    const Resident& pod = *each.pod;
    return std::tuple(pod.cpu == replica.cpu && pod.memory == replica.memory, !pod.ready,
                      pod.started, std::string_view(pod.name));
  });
}

std::vector<ClusterReplicas> ReservedTotals(const FleetData& fleet, const ObjectRef& workload) {
  std::vector<ClusterReplicas> totals;
  const Hold* hold = FindHold(fleet, workload);
  if (hold == nullptr) return totals;
  for (const Hold::Share& share : hold->shares) {
    const std::string& name = fleet.clusters[share.cluster].name.text();
    auto total = std::ranges::find(totals, name, &ClusterReplicas::name);
    if (total == totals.end()) total = totals.insert(total, {name});
    total->replicas += share.count;
  }
  return totals;
}

PodOwner::PodOwner(const FleetData& fleet, const Request& request, const Replica& replica)
    : fleet_(fleet),
      workload_(request.workload),
      namespace_(replica.pod_class->namespace_name),
      origin_(Origin::Of(request, replica, *fleet.symbols)) {}

bool PodOwner::Owns(const Resident& pod) const {
  if (!pod.is_pod || pod.pod_class->terminating || pod.pod_class->namespace_name != namespace_)
    return false;
  if (origin_.knows_pods()) return origin_.Owns(pod);

  // A controller adds one part to a pod's name, or two.
  if (!pod.name.starts_with(workload_.name + '-')) return false;
  const std::size_t last = pod.name.rfind('-');
  if (last == workload_.name.size()) return true;
  if (pod.name.rfind('-', last - 1) != workload_.name.size()) return false;
  // The longest name wins, so that web-api-0 is not taken for a pod of web.
  ObjectRef longer{.namespace_name = workload_.namespace_name, .name = pod.name.substr(0, last)};
  for (const char* kind : {"StatefulSet", "Job", "ReplicaSet", "Deployment"}) {
    longer.kind = kind;
    if (fleet_.bindings.Find(longer)) return false;
  }
  return true;
}

std::vector<PodOnNode> PodOwner::PodsOnNodes(const ClusterData& cluster) const {
  if (origin_.selector) return OwnPods(cluster, origin_, namespace_);
  std::vector<PodOnNode> found;
  for (std::size_t block = 0; block < cluster.block_count(); ++block) {
    cluster.block(block).present.ForEach([&](std::size_t row) {
      for (const Cow<Resident>& pod : cluster.block(block).row(row).residents) {
        if (Owns(*pod)) found.push_back({SlotAt(block, row), pod});
      }
    });
  }
  return found;
}

std::vector<Cow<PendingPod>> PodOwner::PendingPods(const ClusterData& cluster) const {
  std::vector<Cow<PendingPod>> found;
  cluster.pending.ForEach([&](const std::string& /*key*/, const Cow<PendingPod>& pod) {
    if (Owns(*pod->resident)) found.push_back(pod);
  });
  std::ranges::sort(found, {}, [](const Cow<PendingPod>& pod) -> const std::string& {
    return pod->resident->name;
  });
  return found;
}

}  // namespace placement::detail
