#include "src/core/engine/pending.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "src/core/engine/node_assigner.hpp"

namespace placement {
namespace {

using Pending = Cow<detail::PendingPod>;

// Replicas that a reservation holds on a cluster's nodes. Their pods need no seat as well.
struct ReservedSeats {
  std::string workload_key;
  std::string pod_prefix;  // Tells the pods of a workload that has no selector.
  const detail::Hold::Share* share = nullptr;
  std::size_t left = 0;

  [[nodiscard]] bool IsFor(const detail::Resident& pod) const {
    if (left == 0 || pod.pod_class->namespace_name != share->resident->pod_class->namespace_name)
      return false;
    return share->origin->knows_pods() ? share->origin->Owns(pod)
                                       : pod.name.starts_with(pod_prefix);
  }
};

std::map<Slot, std::vector<ReservedSeats>> ReservedIn(const detail::FleetData& fleet,
                                                      const std::set<Slot>& clusters) {
  std::map<Slot, std::vector<ReservedSeats>> reserved;
  fleet.holds.ForEach([&](const std::string& key, const Cow<detail::Hold>& hold) {
    for (const detail::Hold::Share& share : hold->shares) {
      if (share.origin == nullptr || share.nodes.empty() || !clusters.contains(share.cluster))
        continue;
      reserved[share.cluster].push_back(
          {key, detail::WorkloadOf(key).name + '-', &share, share.nodes.size()});
    }
  });
  for (auto& [cluster, own] : reserved)
    std::ranges::stable_sort(own, {}, &ReservedSeats::workload_key);
  return reserved;
}

ObjectRef PodRefOf(const detail::Resident& pod) {
  return {"v1", "Pod", pod.pod_class->namespace_name.text(), pod.name};
}

// In the order that they are served: nominated ones first, then by priority, then by name.
std::vector<Pending> QueueOf(const detail::FleetData& fleet, Slot cluster,
                             std::span<ReservedSeats> reserved,
                             const std::function<bool(const detail::Resident&)>& test) {
  std::vector<Pending> queue;
  fleet.clusters[cluster].pending.ForEach([&](const std::string& /*key*/, const Pending& pod) {
    const bool has_nomination =
        !fleet.nominated_clusters.empty() &&
        fleet.nominated_clusters.Find(detail::WorkloadKey(PodRefOf(*pod->resident))) != nullptr;
    if (!has_nomination && test(*pod->resident)) queue.push_back(pod);
  });
  std::ranges::sort(queue, {}, [](const Pending& pod) {
    const PodClass& own = *pod->resident->pod_class;
    return std::tuple(pod->nominated_node.empty(), -std::int64_t{own.priority},
                      std::string_view(own.namespace_name.text()),
                      std::string_view(pod->resident->name));
  });
  std::vector<Pending> unreserved;
  for (Pending& pod : queue) {
    const auto seats = std::ranges::find_if(
        reserved, [&](const ReservedSeats& each) { return each.IsFor(*pod->resident); });
    if (seats == reserved.end()) {
      unreserved.push_back(std::move(pod));
    } else {
      --seats->left;
    }
  }
  return unreserved;
}

bool AreAlike(const detail::PendingPod& a, const detail::PendingPod& b) {
  const auto shape = [](const detail::PendingPod& each) {
    const PodSpec& spec = each.pod.spec;
    return std::tie(each.resident->cpu, each.resident->memory, *each.resident->pod_class,
                    each.nominated_node, spec.node_selector, spec.required_node_affinity,
                    spec.preferred_node_affinity, spec.tolerations, spec.topology_spread);
  };
  return shape(a) == shape(b);
}

// The nodes that up to `count` such pods would get.
std::vector<Slot> PredictNodes(const Pipeline& pipeline, const Snapshot& snapshot, Slot cluster,
                               const detail::PendingPod& pod, std::size_t count) try {
  const detail::FleetData& fleet = detail::Access::Data(snapshot);
  const detail::ClusterData& data = fleet.clusters[cluster];
  if (!pod.nominated_node.empty()) {
    // Its victims are still there, so no filter is asked.
    const std::optional<Slot> node = data.FindNode(pod.nominated_node);
    if (node && data.is_present(*node)) return std::vector(count, *node);
  }
  const Request request{.workload = PodRefOf(*pod.resident), .replicas = 1, .pod = pod.pod};
  const Replica replica = detail::MakeReplica(*request.pod, request.workload.namespace_name,
                                              *fleet.symbols, fleet.options.OrDefault());
  const PodPlan plan(pipeline, request, replica, FleetView(snapshot), PodPlan::Depth::kNominees);
  NodeAssigner assigner(plan, data, WorkSplitter(nullptr));
  assigner.PlaceUpTo(count);
  std::vector<Slot> nodes;
  for (const NodeAssigner::Pick& pick : assigner.picks()) nodes.push_back(pick.node);
  return nodes;
} catch (const PluginError&) {
  return {};  // What a plugin cannot make of one pod must not fail every other workload.
}

void MarkSeated(detail::FleetData& fleet, Slot cluster) {
  fleet.unseated.Write().erase(cluster);
  fleet.seated.Write().insert(cluster);
}

}  // namespace

std::size_t SeatInOrder(const Pipeline& pipeline, Fork& fork, Slot cluster,
                        std::span<const Pending> pods) {
  detail::FleetData& fleet = detail::Access::Data(fork);
  if (fleet.clusters[cluster].block_count() == 0) return 0;
  std::size_t seated = 0;
  while (!pods.empty()) {
    // One scan serves a run of like pods, such as those of one ReplicaSet.
    const auto other = std::ranges::find_if(
        pods, [&](const Pending& each) { return !AreAlike(*pods.front(), *each); });
    const auto count = static_cast<std::size_t>(other - pods.begin());
    const std::vector<Slot> nodes =
        PredictNodes(pipeline, detail::Access::Peek(fork), cluster, *pods.front(), count);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      detail::ClusterData& data = fleet.clusters.Write(cluster);
      data.AddResident(nodes[i], pods[i]->resident, *fleet.symbols);
      data.seats.Write().push_back({nodes[i], pods[i]});
    }
    seated += nodes.size();
    pods = pods.subspan(count);
  }
  return seated;
}

void Reseat(const Pipeline& pipeline, Fork& fork, Slot cluster,
            const std::function<bool(const detail::Resident&)>& test) {
  detail::FleetData& fleet = detail::Access::Data(fork);
  detail::Unseat(fleet, cluster);
  MarkSeated(fleet, cluster);
  SeatInOrder(pipeline, fork, cluster,
              QueueOf(fleet, cluster, ReservedIn(fleet, {cluster})[cluster], test));
}

void SeatPendingPods(const Pipeline& pipeline, Fork& fork) {
  detail::FleetData& fleet = detail::Access::Data(fork);
  if (!NeedsSeating(pipeline, fleet)) return;
  if (!pipeline.guards_running) return detail::UnseatAll(fleet);
  const std::set<Slot> clusters = *fleet.unseated;
  std::map<Slot, std::vector<ReservedSeats>> reserved = ReservedIn(fleet, clusters);
  const auto any = [](const detail::Resident& /*pod*/) { return true; };
  for (const Slot cluster : clusters) {
    MarkSeated(fleet, cluster);
    if (fleet.clusters.is_open(cluster))
      SeatInOrder(pipeline, fork, cluster, QueueOf(fleet, cluster, reserved[cluster], any));
  }
}

}  // namespace placement
