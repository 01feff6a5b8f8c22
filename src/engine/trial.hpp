#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/engine/job.hpp"
#include "src/engine/node_assigner.hpp"
#include "src/engine/victims.hpp"

namespace placement {

// What a request adds to one cluster, tried on its nodes. A unit is a replica, or a whole set of
// components. The first k replicas go to the same nodes however many follow, so a trial serves any
// share that the cluster is later given.
class Trial {
 public:
  using Pick = NodeAssigner::Pick;
  struct Step {
    std::size_t pick = 0;  // The one that the eviction makes room for.
    Eviction eviction;
  };

  // REQUIRES: job.PlanPods has run.
  Trial(const Job& job, Slot cluster) : job_(&job), cluster_(cluster) {}

  // Returns how many of `units` fit without any further victim. A cluster gets at most one set.
  std::int32_t Fit(std::int32_t units);
  // Places the units up to this one, counted from 1, evicting where they fit nowhere. Returns what
  // that last unit costs, or nothing if it cannot be placed.
  std::optional<Harm> Force(std::int32_t unit);

  [[nodiscard]] std::span<const Pick> picks(std::size_t shape) const {
    return shapes_[shape].picks();
  }
  [[nodiscard]] std::span<const Step> evictions(std::size_t shape) const {
    return shapes_[shape].evictions;
  }
  [[nodiscard]] std::vector<std::string> Warnings() const;
  // The assigner of the shape that fitted nowhere, if one did.
  [[nodiscard]] const NodeAssigner* stuck() const { return stuck_; }

 private:
  struct Shape {
    // After an eviction a new assigner takes over, on a cluster without the victims.
    std::unique_ptr<detail::ClusterData> after_evictions;
    std::unique_ptr<NodeAssigner> assigner;
    std::vector<Step> evictions;

    [[nodiscard]] std::span<const Pick> picks() const { return assigner->picks(); }
  };

  bool Place(std::size_t shape, std::int32_t count, bool may_evict);
  bool Evict(std::size_t shape);

  const Job* job_;
  Slot cluster_;
  boost::container::small_vector<Shape, 1> shapes_;
  const NodeAssigner* stuck_ = nullptr;
  bool exhausted_ = false;  // Not even evictions make room for another unit.
  std::vector<std::string> warnings_;
};

}  // namespace placement
