#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>

#include "cache/fleet_data.hpp"
#include "cache/room/holder_index.hpp"

namespace placement::detail {

// Where a batch may have left held replicas without room, or brought room for those that lack it.
// Settling that takes the node filters, which the cache does not have.
struct HoldReview {
  // By cluster and node: those with held replicas that have been changed, removed or given a pod.
  std::set<std::pair<Slot, Slot>> nodes;
  // The workloads that have replicas without a node in a cluster whose nodes have changed.
  std::set<std::string> nodeless;
  std::set<Slot> first_nodes;       // The clusters that had no node before.
  std::set<std::string> displaced;  // The workloads whose replicas have lost their room.
};

// Keeps the cache's holds in step with the fleet, so that no replica counts twice: once as
// promised, and again as a pod or in a summary.
class HoldKeeper {
 public:
  // Takes note that a workload's hold has changed. Either may be null.
  void Track(const std::string& key, const Hold* before, const Hold* after);

  // A pod that was not bound before shrinks its workload's share by one, whichever node it is on.
  // Returns the node that this frees, if any.
  std::optional<Slot> PodBound(FleetData& fleet, Slot cluster, Slot node, const Resident& pod);
  // The replicas that are held on this node may no longer fit there.
  void Recheck(const FleetData& fleet, Slot cluster, Slot node);
  // A node has come, or now offers something else. It `is_first` if the cluster had no other.
  void NodeOffered(const FleetData& fleet, Slot cluster, bool is_first);

  // Where pods cannot be seen, a share ends at a summary that counts them (hold_evidence.hpp).
  static void BindingSeen(FleetData& fleet, const Request& binding);
  void SummarySeen(FleetData& fleet, Slot cluster);

  void ClusterDeleted(FleetData& fleet, Slot cluster);

  // Runs `change`, which replaces the cluster's summary, with no share charged to it.
  void Recharge(FleetData& fleet, Slot cluster, const std::function<void()>& change);
  // The same, where `store` stores this version of a quota.
  void QuotaSeen(FleetData& fleet, Slot cluster, const ResourceQuota& quota,
                 const std::function<void()>& store);

  // What has come up since the last call.
  HoldReview TakeReview(const FleetData& fleet);

 private:
  using Keys = HolderIndex::Keys;

  [[nodiscard]] const HolderIndex& HoldersIn(Slot cluster) const;
  // Calls edit(share) for these workloads' shares in the cluster, and drops those that it empties.
  template <typename Edit>
  void EditShares(FleetData& fleet, Slot cluster, const Keys& keys, const Edit& edit);
  template <typename Edit>
  void EditShares(FleetData& fleet, Slot cluster, const Edit& edit) {
    EditShares(fleet, cluster, HoldersIn(cluster).All(), edit);
  }

  std::unordered_map<Slot, HolderIndex> holders_;  // By cluster.
  HoldReview review_;
  std::set<Slot> offering_;  // The clusters of NodeOffered.
};

}  // namespace placement::detail
