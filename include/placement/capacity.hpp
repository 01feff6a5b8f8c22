#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "placement/engine.hpp"

// How much more of a workload, or of a whole application, a fleet takes.
namespace placement {

struct CapacityOptions {
  bool together = false;  // Count whole copies of all the requests, each copy in one cluster.
  Deadline deadline;
};

// One cluster's part of a Capacity.
struct ClusterCapacity {
  std::string name;
  std::int64_t fits = 0;
  Basis basis = Basis::kUnknown;
  Limit limit;  // What keeps one more replica or copy from fitting.
};

// How many more replicas of one workload, or copies of several, the fleet can take.
struct Capacity {
  // Counting on the nodes of one cluster stops at these numbers, and ClusterCapacity::limit then
  // says so.
  static constexpr std::int32_t kMostReplicas = 1'000'000;
  static constexpr std::int32_t kMostCopies = 10'000;

  // What is counted. With CapacityOptions::together, this is the first of the workloads.
  ObjectRef request;
  std::vector<ObjectRef> workloads;  // With `together`, all of them.
  // How many more fit in the whole fleet. This is less than the sum over `clusters` if the
  // placement's rules keep some room from being used.
  std::int64_t fits = 0;
  std::vector<ClusterCapacity> clusters;  // Those that pass the cluster filters, in name order.
  std::vector<Unchecked> unchecked;
  std::vector<std::string> warnings;
  // Request::max_replicas, and whether the replicas that run and `fits` together reach it.
  std::int32_t max_replicas = 0;
  bool max_replicas_fit = false;
};

// For each of the requests that has pods, how many replicas could be placed beside those that run.
// A workload with several pod sets is counted in whole sets. Each is counted as if the others took
// no room, on the nodes that are present: node groups add nothing, and nothing is evicted.
// Fails if the engine refuses a request, or once the deadline has passed.
Result<std::vector<Capacity>> CountCapacity(const Engine& engine, const Snapshot& snapshot,
                                            std::span<const Request> requests,
                                            const CapacityOptions& options = {});

}  // namespace placement
