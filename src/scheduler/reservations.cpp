#include "src/scheduler/reservations.hpp"

#include <map>
#include <vector>

namespace placement {
namespace {

using CountsByCluster = std::map<std::string, std::int32_t>;

std::vector<ClusterReplicas> ListPositive(const CountsByCluster& counts) {
  std::vector<ClusterReplicas> list;
  for (const auto& [name, count] : counts) {
    if (count > 0) list.push_back({name, count});
  }
  return list;
}

}  // namespace

std::optional<Reservation> ReservationOf(const detail::FleetData& fleet, const std::string& key,
                                         const Ledger::Line& line) {
  ObjectRef workload = detail::WorkloadOf(key);
  CountsByCluster held;
  CountsByCluster displaced;
  if (const detail::Hold* hold = detail::FindHold(fleet, workload)) {
    workload.api_version = hold->api_version;
    for (const detail::Hold::Share& share : hold->shares) {
      const std::string& cluster = fleet.clusters[share.cluster].name.text();
      held[cluster] += share.count - share.displaced;
      displaced[cluster] += share.displaced;
    }
    for (const ClusterReplicas& lost : hold->lost) displaced[lost.name] += lost.replicas;
  }
  if (held.empty() && displaced.empty() && line.phase == Ticket::Phase::kBound) return std::nullopt;
  if (line.entry != nullptr) workload = line.entry->request.workload;
  return Reservation{.workload = std::move(workload),
                     .phase = line.phase,
                     .held = ListPositive(held),
                     .expires = line.expires,
                     .id = line.id,
                     .binding = line.binding,
                     .displaced = ListPositive(displaced)};
}

std::optional<std::string> FindNominated(const detail::FleetData& fleet, const ObjectRef& name) {
  if (fleet.nominated_clusters.empty()) return std::nullopt;
  const std::string wanted = detail::WorkloadKey(name);
  if (fleet.nominated_clusters.Find(wanted) != nullptr) return wanted;
  std::optional<std::string> found;
  fleet.nominated_clusters.ForEach([&](const std::string& key, const std::vector<Slot>& clusters) {
    for (const Slot cluster : clusters) {
      if (!fleet.clusters.is_open(cluster)) continue;
      for (const detail::Nominee& each : fleet.clusters[cluster].nominees.OrDefault()) {
        const Request& request = *each.request;
        if (request.binding && detail::WorkloadKey(*request.binding) == wanted &&
            detail::WorkloadKey(request.workload) == key) {
          found = key;
        }
      }
    }
  });
  return found;
}

}  // namespace placement
