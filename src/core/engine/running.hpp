#pragma once

#include <optional>
#include <string>
#include <vector>

#include "placement/plugin/cluster_plugin.hpp"
#include "src/core/engine/pod_sets.hpp"
#include "src/core/framework/pipeline.hpp"
#include "src/core/model/totals.hpp"

namespace placement {

// Which of the replicas that Request::previous lists really run, and will go on running as they
// are. A replica does not if its pod is pending and fits nowhere in its cluster, or if the template
// has changed. The cycle is then given a request whose `previous` has only the others, so that
// those replicas need room just as new ones do.
struct Running {
  // Each of these has an entry for each of Request::previous, in its order.
  Totals as_they_are;
  Totals staying;  // With those whose template has changed, which should stay if they fit.
  std::vector<IdleReplicas> idle;
  std::vector<bool> replaced;  // Whether the cluster's pods are replaced.

  // The fleet with the pending pods seated, this workload's last, and its reservation trimmed to
  // `as_they_are`. Absent if the fleet is that already.
  std::optional<Fork> seated;
  // That fleet with the room of the replicas that do not run as they are given back.
  std::optional<Fork> freed;
  std::vector<Slot> reseated;  // The clusters where this workload has pending pods.

  // Only the size of the running pods suggests that the template has changed. An override or a
  // vertical autoscaler looks the same, so this is no reason to move them.
  bool change_is_inferred = false;
  std::vector<std::string> warnings;

  // The fleet to decide on, which is valid while this and `given` are.
  [[nodiscard]] Snapshot FleetFor(const Snapshot& given) const;
};

// `request` with the pods of `earlier`, which is what FleetView::PlacedAs gives for it.
[[nodiscard]] Request AsPlaced(const Request& earlier, const Request& request);

// Nothing if every replica runs as it is and no pod waits for a seat, as is usual.
[[nodiscard]] std::optional<Running> ReviewRunning(const Pipeline& pipeline,
                                                   const Snapshot& snapshot, const Request& request,
                                                   const PodSets& pods);

}  // namespace placement
