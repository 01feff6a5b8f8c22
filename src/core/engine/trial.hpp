#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/core/engine/arrangement/problem.hpp"
#include "src/core/engine/evaluation.hpp"
#include "src/core/engine/node_assigner.hpp"
#include "src/core/engine/remedies/offers.hpp"
#include "src/core/engine/remedies/victims.hpp"

namespace placement {

// What a request adds to one cluster, tried on its nodes. A unit is a replica, a group, or a whole
// set of components. The first k replicas go to the same nodes however many follow, so a trial
// serves any share that the cluster is later given.
class Trial {
 public:
  using Pick = NodeAssigner::Pick;
  struct Step {
    std::size_t pick = 0;  // The one that the eviction makes room for.
    Eviction eviction;
  };

  // REQUIRES: eval.PlanPods has run for the cluster.
  // The first `unseen` units go to nodes that only the cluster's summary knows.
  Trial(const Evaluation& eval, Slot cluster, std::int32_t unseen)
      : eval_(&eval), cluster_(cluster), unseen_(unseen) {}

  // Forgets all that has been placed.
  Trial& Restart() { return *this = Trial(*eval_, cluster_, unseen_); }

  // Returns how many of `units` fit without any further victim. A cluster gets at most one set.
  std::int32_t Fit(std::int32_t units);
  // The same, adding nodes where a replica fits nowhere. A smaller share needs a trial of its own.
  // REQUIRES: nothing has been placed.
  std::int32_t Grow(std::int32_t units, bool with_new_groups);
  // Places the units up to this one, counted from 1, evicting where they fit nowhere. Returns what
  // that last unit costs, or nothing if it cannot be placed. A set may also add nodes, if Grow
  // was tried first.
  std::optional<Harm> Force(std::int32_t unit);

  // Leaves out every victim that a share of `units` turns out not to need, as when a later replica
  // has evicted a pod that frees room for two. The trial then serves that share alone.
  void SpareVictims(std::int32_t units);

  // Whether a search for an arrangement has spent its budget, so that more may fit than did.
  [[nodiscard]] bool gave_up() const { return gave_up_; }

  [[nodiscard]] std::span<const Pick> picks(std::size_t shape) const {
    return shapes_[shape].picks();
  }
  [[nodiscard]] std::span<const Step> evictions(std::size_t shape) const {
    return shapes_[shape].evictions;
  }
  [[nodiscard]] std::vector<std::string> Warnings() const;
  // The picks of a share of this many units.
  [[nodiscard]] std::span<const Pick> PicksFor(std::size_t shape, std::int32_t units) const;
  [[nodiscard]] std::int32_t unseen() const { return unseen_; }
  // The group of each node that was added for the shape, in order; and of one such node.
  [[nodiscard]] const std::vector<std::size_t>& opened(std::size_t shape) const {
    return shapes_[shape].opened;
  }
  [[nodiscard]] std::optional<std::size_t> GroupOfNew(Slot node) const;
  [[nodiscard]] const Option& growth() const { return growth_; }  // All of them together.
  // The assigner of the shape that fitted nowhere, if one did.
  [[nodiscard]] const NodeAssigner* stuck() const { return stuck_; }
  // That shape, or else the last, and the cluster with all of its picks and new nodes. Nothing more
  // may be placed afterwards. REQUIRES: something has been tried.
  [[nodiscard]] std::pair<std::size_t, const detail::ClusterData&> Finish();

 private:
  struct Shape {
    // After an eviction or a new node, a new assigner takes over on the changed cluster.
    std::unique_ptr<detail::ClusterData> changed;
    std::unique_ptr<NodeAssigner> assigner;
    std::vector<Step> evictions;
    std::vector<std::size_t> opened;
    std::optional<std::vector<Offer>> offers;
    std::vector<std::size_t> picks_at_opening;  // Beside `opened`.
    std::size_t repeats_from = 0;  // RepeatNodes has failed, and waits until this many are opened.
    std::unique_ptr<VictimSearch> victims;
    std::size_t noted = 0;  // How many of the picks `victims` has been told of.

    [[nodiscard]] std::span<const Pick> picks() const { return assigner->picks(); }
  };

  // What may be done for a replica that fits nowhere. New nodes come before victims.
  struct Remedies {
    bool grow = false;
    bool create_groups = false;
    bool evict = false;
  };

  using NodesByShape = std::vector<std::vector<Slot>>;
  class Sparing;

  std::int32_t FitWith(std::int32_t units, Remedies remedies);
  std::int32_t FitGroups(std::int32_t units, Remedies remedies);
  [[nodiscard]] std::int32_t OnNodes(std::size_t shape, std::int32_t units) const;
  bool AddNodes(std::size_t shape, std::int64_t wanted, bool with_new_groups);
  bool RepeatNodes(std::size_t shape, std::int64_t wanted, std::span<const std::int32_t> headrooms);
  // The shape's assigner on `cluster`, which has every pick so far.
  [[nodiscard]] std::unique_ptr<NodeAssigner> Successor(std::size_t shape,
                                                        const detail::ClusterData& cluster) const;
  // Starts again on `cluster`, with these nodes for each shape as far as the filters accept them,
  // and returns whether all pods then have a node. If not, the trial is as it was.
  bool Follow(const detail::ClusterData& cluster, const NodesByShape& nodes);
  void Clear();

  // These are for Nodes::kChosen, in trial_search.cpp. They return whether all of `units` fit.
  bool Arrange(std::int32_t units);
  bool ArrangeApart(const ExclusiveTopology& exclusive, std::int32_t groups);
  [[nodiscard]] arrangement::Problem ProblemFor(const detail::ClusterData& cluster,
                                                std::int32_t units) const;
  void KeepToDomainsThatHold(const arrangement::Problem& problem);

  bool Place(std::size_t shape, std::int32_t count, Remedies remedies);
  bool Evict(std::size_t shape);
  // The values of the node label that the groups of running pods have to themselves.
  [[nodiscard]] std::vector<std::string> TakenDomains(const ExclusiveTopology& exclusive) const;
  void PlaceApart(const ExclusiveTopology& exclusive, std::int32_t groups, Remedies remedies);
  // Gives the shape a new assigner, on a copy of `cluster`, which has every pick so far.
  void Resume(std::size_t shape, const detail::ClusterData& cluster);

  const Evaluation* eval_;
  Slot cluster_;
  std::int32_t unseen_;
  std::map<Slot, std::size_t> new_nodes_;
  Option growth_;
  Selector among_;  // The nodes that new assigners may use.
  boost::container::small_vector<Shape, 1> shapes_;
  const NodeAssigner* stuck_ = nullptr;
  Remedies growing_;         // As Grow was called, if it was.
  std::int32_t groups_ = 0;  // How many groups of unlike pods have been placed.
  bool exhausted_ = false;   // Not even evictions make room for another unit.
  bool searched_ = false;    // A search has found that no more replicas fit, or has given up.
  bool gave_up_ = false;
  std::vector<std::string> warnings_;
};

}  // namespace placement
