#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "cache/fleet_data.hpp"
#include "cache/room/own_pods.hpp"
#include "cache/workloads/workload_index.hpp"

namespace placement::whatif {

// Tells which pods of a cluster are a workload's: those that its selector or its template's labels
// match or, since a binding has neither, those that are named after it. Safe from any thread.
class RunningPods {
 public:
  using Found = detail::PodOnNode;

  // `bindings` are all of those in `base`.
  RunningPods(Snapshot base, std::span<const Request* const> bindings);

  // The pods that are still in `fleet`, a fork of the base, in the order that they would go: those
  // of the replica's size first, then the newest.
  [[nodiscard]] std::vector<Found> Find(const detail::FleetData& fleet, Slot cluster,
                                        const Request& workload, const Replica& replica) const;

  [[nodiscard]] const detail::WorkloadIndex& workloads() const { return workloads_; }

 private:
  struct Index {
    std::once_flag built;
    std::unordered_map<std::string, std::vector<Found>> by_workload;  // "namespace/name"
  };
  [[nodiscard]] const Index& IndexOf(Slot cluster) const;

  Snapshot base_;
  detail::WorkloadIndex workloads_;
  std::unique_ptr<Index[]> indexes_;  // By slot. Each is built when it is first asked for.
};

}  // namespace placement::whatif
