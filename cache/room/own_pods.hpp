#pragma once

#include <span>
#include <vector>

#include "cache/cluster_data.hpp"
#include "cache/room/hold.hpp"

// Which of a cluster's pods are a workload's replicas.
namespace placement::detail {

struct PodOnNode {
  Slot node = 0;
  Cow<Resident> pod;
};

// The cluster's pods that a workload of that namespace owns, but for those that terminate.
// REQUIRES: origin.knows_pods().
[[nodiscard]] std::vector<PodOnNode> OwnPods(const ClusterData& cluster, const Origin& origin,
                                             SymbolId space);

// The order in which a workload's pods would go: those of the replica's size first, then those that
// are not ready, then the newest.
void SortInOrderOfLeaving(const Replica& replica, std::span<PodOnNode> pods);

// By cluster, the replicas that the workload's hold stands for.
[[nodiscard]] std::vector<ClusterReplicas> ReservedTotals(const FleetData& fleet,
                                                          const ObjectRef& workload);

// Tells a workload's pods by its selector or its template's labels. A binding without its workload
// has neither, so its pods are told by name: web-0 and web-5d4f8c-x7k2p are pods of web.
class PodOwner {
 public:
  // `fleet` and `request` must outlive it.
  PodOwner(const FleetData& fleet, const Request& request, const Replica& replica);

  // Whether finding its pods takes a look at every pod of a cluster.
  [[nodiscard]] bool goes_by_name() const { return !origin_.selector; }

  [[nodiscard]] bool Owns(const Resident& pod) const;

  // Its pods on the cluster's nodes, but for those that terminate. They include seated ones.
  [[nodiscard]] std::vector<PodOnNode> PodsOnNodes(const ClusterData& cluster) const;
  // Its pending pods, in name order.
  [[nodiscard]] std::vector<Cow<PendingPod>> PendingPods(const ClusterData& cluster) const;

 private:
  const FleetData& fleet_;
  const ObjectRef& workload_;
  Symbol namespace_;
  Origin origin_;
};

}  // namespace placement::detail
