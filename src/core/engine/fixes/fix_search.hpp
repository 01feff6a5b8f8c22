#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "cache/fleet_data.hpp"
#include "src/core/engine/placer.hpp"

namespace placement {

// The search for the fixes of one failure. Each kind of fix is a function that proposes changes,
// and keeps those that Try accepts.
class FixSearch {
 public:
  // Decides a changed request on a fleet, and returns the clusters that get replicas if all is
  // well. It may also place others, as for an application that must stay together.
  using Test = std::function<std::optional<std::vector<ClusterDecision>>(const Snapshot& fleet,
                                                                         const Request& request)>;
  using PodEdit = std::function<void(PodSpec&)>;

  // All but `test` must outlive it.
  FixSearch(const Pipeline& pipeline, const Snapshot& fleet, const Request& request,
            const Failure& failure, Test test);

  const Pipeline& pipeline;
  const Snapshot& fleet;
  const Request& request;
  const Failure& failure;
  const Test test;
  std::vector<Slot> clusters;  // The first few that pass the filters. The current ones lead.
  std::vector<Fix> found;

  [[nodiscard]] const detail::ClusterData& data(Slot cluster) const {
    return detail::Access::Data(fleet).clusters[cluster];
  }
  // Whether the request fits with this change to all of its pods, in every cluster.
  [[nodiscard]] bool FitsWith(const PodEdit& edit) const;
  // The request's pod, or those of its components.
  [[nodiscard]] std::vector<const PodSpec*> pods() const;
};

void FindToleration(FixSearch& search);
void FindNodeSelector(FixSearch& search);
void FindSmallerRequests(FixSearch& search);
void FindFewerReplicas(FixSearch& search);
void FindLooserPolicy(FixSearch& search);
void FindNodesToAdd(FixSearch& search);

// The greatest number from `least` to `most` that `fits`, given that all below such a one do.
[[nodiscard]] std::optional<std::int64_t> GreatestThatFits(
    std::int64_t least, std::int64_t most, const std::function<bool(std::int64_t)>& fits);

}  // namespace placement
