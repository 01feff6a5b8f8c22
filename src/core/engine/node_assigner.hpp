#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "cache/cluster_data.hpp"
#include "placement/decision.hpp"
#include "src/core/engine/node_cohorts.hpp"
#include "src/core/engine/node_ties.hpp"
#include "src/core/framework/node_filters.hpp"
#include "src/core/framework/node_scores.hpp"

namespace placement {

// Puts replicas of one shape on one cluster's nodes, one after another, on a fork of the cluster.
// Each goes to the feasible node with the highest total, ties to the lowest name. The first costs a
// scan of the cluster; the next redoes only what the last one changed.
class NodeAssigner {
 public:
  using Pick = NodePick;

  // `plan` and `cluster` must outlive it. Only the nodes that `among` matches are considered.
  // With `ties`, which must outlive it too, that order takes the place of the names'.
  NodeAssigner(const PodPlan& plan, const detail::ClusterData& cluster, WorkSplitter splitter,
               const Selector& among = {}, const NodeTies* ties = nullptr);
  NodeAssigner(const NodeAssigner&) = delete;
  NodeAssigner& operator=(const NodeAssigner&) = delete;

  // Counts picks that the cluster already has. REQUIRES: nothing has been placed.
  void Inherit(std::span<const Pick> earlier);
  // Has one later replica take this node, whatever its score, if the filters accept it.
  // REQUIRES: nothing has been placed.
  void Prefer(Slot node) { preferred_.push_back(node); }

  // Has the next replica take this node, if the filters accept it or regardless. REQUIRES: the
  // cluster has every earlier pick.
  bool Take(Slot node);
  void TakeUnchecked(Slot node) { picks_.push_back({node}); }

  // Places replicas until there are `count`, or one fits nowhere. Returns whether there are.
  bool PlaceUpTo(std::size_t count);
  [[nodiscard]] const std::vector<Pick>& picks() const { return picks_; }

  // The cluster with all picks on it. No more may be placed afterwards.
  const detail::ClusterData& Finish();
  // Whether a replica has opened or closed any node but its own, as far as the filters tell.
  // Otherwise the order of the picks makes no difference to how many fit.
  [[nodiscard]] bool has_reached_others() const { return has_reached_others_; }

  // REQUIRES: PlaceUpTo has returned false.
  [[nodiscard]] Limit WhatLimits() const { return filters_.WhatLimits(); }
  [[nodiscard]] const std::vector<std::string>& warnings() const {
    return filters_.cycle().warnings;
  }

  // How every node looks to the first replica: the best first, then the refused by name.
  // REQUIRES: nothing has been placed.
  [[nodiscard]] std::vector<Assessment> Explain() const;

 private:
  struct Block {
    RowMask local;  // Passes the filters that judge a node by itself.
    Pick best{.score = -1};
    bool exact = true;     // If not, best.score is only a bound.
    bool stale = true;     // Its scores need a Refresh.
    bool unranked = true;  // `best` is out of date.
  };

  NodeCycle& FilterAll(const Selector& among);
  void Charge(Slot node);
  void Absorb(Slot node);
  void Refresh();
  void Rank();
  void UseCohortsIfFaster(std::size_t replicas);
  void LeaveCohorts();
  [[nodiscard]] Block* Leader();
  [[nodiscard]] std::optional<Pick> Best();
  bool TakePreferred();

  const detail::ClusterData* cluster_;
  std::optional<detail::ClusterData> fork_;  // Made when a replica must see an earlier one.
  Cow<detail::Resident> resident_;
  WorkSplitter splitter_;
  const NodeTies* ties_;
  NodeFilters filters_;
  std::vector<Block> blocks_;
  std::vector<RowMask> feasible_;
  NodeScores scores_;
  std::vector<Pick> picks_;
  std::vector<Slot> preferred_;  // Those from `next_preferred_` on are left.
  std::size_t next_preferred_ = 0;
  std::unique_ptr<NodeCohorts> cohorts_;  // While there are any, the blocks' scores are not kept.
  // The replicas since a filter last changed other nodes, and the rows that those had scored again.
  std::size_t steady_replicas_ = 0, steady_rows_ = 0;
  bool may_use_cohorts_ = true;
  bool has_reached_others_ = false;
  std::size_t charged_ = 0;  // How many of the picks the fork has.
  std::size_t listed_ =
      0;  // How many its rows list. No plugin reads those, so they wait for Finish.
};

}  // namespace placement
