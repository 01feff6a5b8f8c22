#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "cache/fleet_data.hpp"

namespace placement::detail {

// Keeps the cache's holds in step with the fleet, so that no replica counts twice: once as
// promised, and again as a pod or in a summary.
class HoldKeeper {
 public:
  // Takes note that a workload's hold has changed. Either may be null.
  void Track(const std::string& key, const Hold* before, const Hold* after);

  // A pod that was not bound before shrinks its workload's share by one, whichever node it is on.
  // Returns the node that this frees, if any.
  std::optional<Slot> PodBound(FleetData& fleet, Slot cluster, Slot node, const Resident& pod);

  // Where pods cannot be seen, a share ends at the first summary after its binding shows it
  // applied.
  static void BindingSeen(FleetData& fleet, const Request& binding);
  void SummarySeen(FleetData& fleet, Slot cluster);

  void ClusterDeleted(FleetData& fleet, Slot cluster);

  // Runs `change`, which replaces the cluster's summary or a quota, with no share charged to them.
  void Recharge(FleetData& fleet, Slot cluster, const std::function<void()>& change);

 private:
  // Calls edit(share) for the cluster's shares that pass `test`, and drops those that it empties.
  template <typename Test, typename Edit>
  void EditShares(FleetData& fleet, Slot cluster, const Test& test, const Edit& edit);

  // The workloads that have a share in each cluster.
  std::unordered_map<Slot, std::set<std::string>> holders_;
};

}  // namespace placement::detail
