#include "cache/room/pending_pods.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "cache/room/node_groups.hpp"

namespace placement::detail {

std::string PendingKey(std::string_view namespace_name, std::string_view name) {
  return std::string(namespace_name).append(1, '/').append(name);
}

void PutPending(FleetData& fleet, Slot cluster, const Pod& pod) {
  PodDigest digest = Digest(pod, *fleet.symbols, fleet.options.OrDefault());
  Resident resident{.pod_class = KeepClass(std::move(digest.pod_class)),
                    .cpu = digest.cpu,
                    .memory = digest.memory,
                    .name = pod.name,
                    .is_pod = true,
                    .ready = false};
  fleet.clusters.Write(cluster).pending.Write(PendingKey(pod.namespace_name, pod.name)) =
      Cow(PendingPod{.pod = {pod.labels, pod.spec},
                     .resident = Cow(std::move(resident)),
                     .nominated_node = pod.nominated_node,
                     .unschedulable = pod.unschedulable,
                     .unschedulable_since = pod.unschedulable_since});
  if (!fleet.unseated.OrDefault().contains(cluster)) fleet.unseated.Write().insert(cluster);
}

void RemovePending(FleetData& fleet, Slot cluster, std::string_view namespace_name,
                   std::string_view name) {
  if (fleet.clusters[cluster].pending.empty()) return;
  auto& pending = fleet.clusters.Write(cluster).pending;
  pending.Erase(PendingKey(namespace_name, name));
  if (pending.empty()) fleet.unseated.Write().erase(cluster);
}

void RemoveSeats(ClusterData& cluster, const Interner& interner) {
  const Cow<std::vector<PendingSeat>> seats = std::exchange(cluster.seats, {});
  for (const PendingSeat& seat : seats.OrDefault()) {
    // Preemption may have evicted the pod since.
    const Cow<Resident>& pod = seat.pod->resident;
    if (std::ranges::count(cluster.row(seat.node).residents, pod.get(), &Cow<Resident>::get) > 0)
      cluster.RemoveResident(seat.node, pod, interner);
  }
}

void Unseat(FleetData& fleet, Slot cluster) {
  if (!fleet.seated.OrDefault().contains(cluster)) return;
  fleet.seated.Write().erase(cluster);
  if (!fleet.clusters.is_open(cluster)) return;
  fleet.unseated.Write().insert(cluster);
  if (!fleet.clusters[cluster].seats) return;
  RemoveSeats(fleet.clusters.Write(cluster), *fleet.symbols);
  SyncUpcoming(fleet.clusters.Write(cluster), *fleet.symbols);
}

void UnseatAll(FleetData& fleet) {
  while (!fleet.seated.OrDefault().empty()) Unseat(fleet, *fleet.seated->begin());
}

}  // namespace placement::detail
