#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <memory>
#include <span>

#include "src/engine/job.hpp"
#include "src/engine/node_assigner.hpp"

namespace placement {

// What a request adds to one cluster, tried on its nodes. A unit is a replica, or a whole set of
// components. The first k replicas go to the same nodes however many follow, so a trial serves any
// share that the cluster is later given.
class Trial {
 public:
  // REQUIRES: job.PlanPods has run.
  Trial(const Job& job, Slot cluster) : job_(&job), cluster_(cluster) {}

  // Returns how many of `units` fit. A cluster gets at most one set.
  std::int32_t Fit(std::int32_t units);

  // One for each of the job's replicas that was tried.
  [[nodiscard]] std::span<const std::unique_ptr<NodeAssigner>> shapes() const {
    return {shapes_.data(), shapes_.size()};
  }
  // The shape that fitted nowhere, if one did.
  [[nodiscard]] const NodeAssigner* stuck() const { return stuck_; }

 private:
  const Job* job_;
  Slot cluster_;
  boost::container::small_vector<std::unique_ptr<NodeAssigner>, 1> shapes_;
  const NodeAssigner* stuck_ = nullptr;
};

}  // namespace placement
