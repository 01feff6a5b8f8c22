#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "cache/fleet_data.hpp"
#include "cache/room/hold.hpp"
#include "cache/room/nominations.hpp"
#include "placement/detail/budget.hpp"
#include "placement/plugin/matching.hpp"
#include "src/core/engine/pod_sets.hpp"
#include "src/core/framework/pipeline.hpp"
#include "src/core/framework/pod_plan.hpp"
#include "src/core/framework/work_splitter.hpp"

namespace placement {

struct Running;

// One request on one snapshot: what is worked out once, for all of its affinity groups.
class Evaluation {
 public:
  struct Options {
    WorkSplitter splitter{nullptr};
    bool explains = false;
    bool asks_extenders = false;  // Only a search does, since nothing else may be that slow.
  };

  // All but the options must outlive it.
  Evaluation(const Pipeline& pipeline, const Snapshot& snapshot, const Request& request,
             const PodSets& pods, const Options& options);

  const Pipeline& pipeline;
  const detail::FleetData& data;
  const FleetView fleet;
  const Request& request;
  const PodSets& pods;
  const bool is_set;
  const WorkSplitter splitter;
  const bool explains;
  const bool asks_extenders;

  struct Current {
    Slot slot = 0;
    std::int32_t position = 0;  // In Request::previous.
  };
  std::vector<Current> current;         // The clusters of Request::previous that exist.
  std::vector<RowMask> current_rows;    // The same by block; empty if there are none.
  const Running* running = nullptr;     // Null if every replica of Request::previous runs as it is.
  std::vector<detail::Spot> nominated;  // The workload's own nomination.

  // Whether trials search for an arrangement where they get stuck: see Nodes::kChosen.
  bool chooses_nodes = pipeline.chooses_nodes;
  // A trial that did not fit has left the path that it would have taken without that.
  mutable std::atomic<bool> has_rearranged = false;
  std::atomic<bool> has_given_up = false;  // A share that did not fit was not searched to the end.
  // The nodes that the search for a whole gang has given this member. If there are any, no cluster
  // takes more than it has here.
  std::span<const detail::Addition> arranged;

  // For one search for the nodes of this many pods.
  [[nodiscard]] Budget BudgetFor(std::int64_t pod_count) const;

  // What the request wants in all, or in each cluster if it is duplicated: replicas, or one set.
  [[nodiscard]] std::int32_t units() const { return is_set ? 1 : request.replicas; }
  // Why it may not preempt, or nothing if it may.
  [[nodiscard]] std::string_view BarToPreemption() const;

  // Runs the node plugins' PreFilter and PreScore for the cluster's pods, once for each variant.
  // Fleets without nodes never pay for it.
  void PlanPods(Slot cluster);
  // REQUIRES: PlanPods has run for the cluster, or for one with the same pods.
  [[nodiscard]] const PodPlan& plan(Slot cluster, std::size_t shape) const {
    return *plans_[pods.VariantOf(cluster) * pods.size() + shape];
  }

 private:
  std::vector<std::unique_ptr<const PodPlan>> plans_;  // By variant, and then by pod set.
};

[[nodiscard]] inline bool Matches(const ClusterMatcher& matcher, const FleetView& fleet,
                                  Slot cluster) {
  return !matcher.Select(fleet.block(BlockOf(cluster)), RowMask::Of(RowOf(cluster))).empty();
}

// The request's affinity group of that name, or else its first; null if it has no ordered groups.
[[nodiscard]] const AffinityGroup* GroupNamed(const Request& request, std::string_view name);

}  // namespace placement
