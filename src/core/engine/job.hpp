#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "cache/fleet_data.hpp"
#include "cache/room/nominations.hpp"
#include "src/core/framework/pipeline.hpp"
#include "src/core/framework/pod_plan.hpp"
#include "src/core/framework/work_splitter.hpp"

namespace placement {

struct Running;

// One request on one snapshot: what is worked out once, for all of its affinity groups.
class Job {
 public:
  // All of these must outlive it.
  Job(const Pipeline& pipeline, const Snapshot& snapshot, const Request& request,
      std::span<const Replica> replicas, WorkSplitter splitter, bool explains);

  // One for each component of a set, the largest request first; otherwise one for a workload.
  static std::vector<Replica> DigestReplicas(const Request& request,
                                             const detail::FleetData& fleet);

  const Pipeline& pipeline;
  const detail::FleetData& data;
  const FleetView fleet;
  const Request& request;
  const std::span<const Replica> replicas;
  const bool is_set;
  const WorkSplitter splitter;
  const bool explains;

  struct Current {
    Slot slot = 0;
    std::int32_t position = 0;  // In Request::previous.
  };
  std::vector<Current> current;       // Those that exist.
  std::vector<RowMask> current_rows;  // By block; empty if there are none.

  const Running* running = nullptr;  // Null if every replica of Request::previous runs as it is.

  std::vector<detail::Spot> nominated;  // The workload's own nomination.

  // Why it may not preempt, or nothing if it may.
  [[nodiscard]] std::string_view BarToPreemption() const;

  // Runs the node plugins' PreFilter and PreScore, once. Fleets without nodes never pay for it.
  void PlanPods();
  // REQUIRES: PlanPods has run.
  [[nodiscard]] const PodPlan& plan(std::size_t replica) const { return *plans_[replica]; }

 private:
  std::vector<std::unique_ptr<const PodPlan>> plans_;
};

}  // namespace placement
