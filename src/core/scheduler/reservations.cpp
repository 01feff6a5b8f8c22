#include "src/core/scheduler/reservations.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "cache/room/hold_evidence.hpp"
#include "src/core/model/totals.hpp"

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

std::int32_t CountUnschedulable(const detail::ClusterData& cluster,
                                const detail::Hold::Share& share) {
  std::int32_t count = 0;
  cluster.pending.ForEach([&](const std::string& /*key*/, const Cow<detail::PendingPod>& pod) {
    if (pod->unschedulable && MatchPod(share, *pod->resident) != detail::PodMatch::kNone) ++count;
  });
  return count;
}

// How many of the `placed` replicas have lost their room without the fleet showing it. Those whose
// pods are pending as unschedulable are left out, since the engine counts them by itself.
std::int32_t CountDisplaced(const detail::FleetData& fleet, const detail::Hold& hold,
                            const ClusterReplicas& placed) {
  const std::optional<Slot> slot = fleet.clusters.Find(placed.name);
  if (!slot) return 0;
  std::int32_t count = 0;
  std::int32_t pending = 0;
  for (const ClusterReplicas& lost : hold.lost)
    count += lost.name == placed.name ? lost.replicas : 0;
  for (const detail::Hold::Share& share : hold.shares) {
    if (share.cluster != *slot || share.displaced == 0 || share.of_set) continue;
    // A total that does not reach the top of the share has left some of them out already.
    count +=
        std::max(0, share.displaced - std::max(0, share.below + share.count - placed.replicas));
    pending = std::max(pending, CountUnschedulable(fleet.clusters[*slot], share));
  }
  return std::max(0, std::min(count - pending, placed.replicas));
}

}  // namespace

std::optional<Reservation> ReservationOf(const detail::FleetData& fleet, const std::string& key,
                                         const ReservationLedger::Line& line) {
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
  if (line.entry != nullptr) workload = line.entry->request.workload;
  Reservation reservation{.workload = std::move(workload),
                          .phase = line.phase,
                          .held = ListPositive(held),
                          .expires = line.expires,
                          .id = line.id,
                          .binding = line.binding,
                          .displaced = ListPositive(displaced)};
  if (reservation.held.empty() && reservation.displaced.empty() &&
      line.phase == Ticket::Phase::kBound)
    return std::nullopt;
  return reservation;
}

std::optional<Request> WithoutDisplaced(const detail::FleetData& fleet, const Request& request) {
  if (request.previous.empty() || IsComponentSet(request)) return std::nullopt;
  const detail::Hold* hold = detail::FindHold(fleet, request.workload);
  if (hold == nullptr) return std::nullopt;
  std::optional<Request> lowered;
  for (std::size_t i = 0; i < request.previous.size(); ++i) {
    const std::int32_t count = CountDisplaced(fleet, *hold, request.previous[i]);
    if (count == 0) continue;
    if (!lowered) lowered = request;
    lowered->previous[i].replicas -= count;
  }
  return lowered;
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
