#include "cache/room/nominations.hpp"

#include <algorithm>

namespace placement::detail {

void Nominate(FleetData& fleet, const ObjectRef& workload, const Cow<Request>& request,
              std::span<const Spot> spots) {
  const std::string key = WorkloadKey(workload);
  for (const Spot& old : NominatedSpots(fleet, key)) {
    std::erase_if(fleet.clusters.Write(old.cluster).nominees.Write(),
                  [&](const Nominee& each) { return each.resident->name == key; });
  }
  fleet.nominated_clusters.Erase(key);
  for (const Spot& spot : spots) {
    fleet.clusters.Write(spot.cluster)
        .nominees.Write()
        .push_back({spot.node, ResidentOf(*spot.replica, key), request});
    std::vector<Slot>& clusters = fleet.nominated_clusters.Write(key);
    if (std::ranges::count(clusters, spot.cluster) == 0) clusters.push_back(spot.cluster);
  }
}

std::vector<Spot> NominatedSpots(const FleetData& fleet, const std::string& key) {
  std::vector<Spot> spots;
  const std::vector<Slot>* clusters = fleet.nominated_clusters.Find(key);
  if (clusters == nullptr) return spots;
  for (const Slot cluster : *clusters) {
    // A deleted cluster takes its nominees with it.
    if (!fleet.clusters.is_open(cluster)) continue;
    for (const Nominee& each : fleet.clusters[cluster].nominees.OrDefault()) {
      if (each.resident->name == key) spots.push_back({cluster, each.node});
    }
  }
  return spots;
}

bool VictimsAreLeaving(const FleetData& fleet, std::span<const Spot> spots, std::int32_t priority) {
  return std::ranges::any_of(spots, [&](const Spot& spot) {
    return std::ranges::any_of(
        fleet.clusters[spot.cluster].row(spot.node).residents, [&](const Cow<Resident>& pod) {
          return pod->pod_class->terminating && pod->pod_class->priority < priority;
        });
  });
}

}  // namespace placement::detail
