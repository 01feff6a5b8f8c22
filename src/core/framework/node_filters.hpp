#pragma once

#include <boost/container/small_vector.hpp>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "placement/decision.hpp"
#include "src/core/framework/pod_plan.hpp"
#include "src/core/framework/work_splitter.hpp"

namespace placement {

// The node filters, prepared for one pod shape in one cluster.
class NodeFilters {
 public:
  NodeFilters(const PodPlan& plan, ClusterView cluster,
              PodPlan::Depth depth = PodPlan::Depth::kExtenders);

  [[nodiscard]] NodeCycle& cycle() { return cycle_; }
  [[nodiscard]] const NodeCycle& cycle() const { return cycle_; }

  // Those of `rows` that pass the filters that judge a node by itself, or the coupled ones.
  enum class Kind : std::uint8_t { kLocal, kCoupled };
  [[nodiscard]] RowMask Run(Kind kind, const NodeBlock& nodes, RowMask rows) const;

  [[nodiscard]] bool coupled() const;
  [[nodiscard]] bool Accepts(Slot node) const;
  // The reason of the first filter that refuses the node, if one does.
  [[nodiscard]] std::optional<std::string> RefusalOf(Slot node) const;
  // The block's refused nodes where the first refusal is one that evicting pods might lift.
  [[nodiscard]] RowMask Resolvable(std::size_t block) const;

  // Tells the filters that cycle().cluster has lost a resident, or has it back.
  void RemovePod(const PodClass& pod, Slot node) { ChangePod(&NodeFilter::RemovePod, pod, node); }
  void AddPod(const PodClass& pod, Slot node) { ChangePod(&NodeFilter::AddPod, pod, node); }

  // Tells the coupled filters of a replica that cycle().cluster now has.
  Reach AddReplica(Slot node);

  [[nodiscard]] Cycle::NodeRoom Room(const Selector& among, const WorkSplitter& splitter) const;
  // The same, but no more than `enough`, which it stops counting at.
  [[nodiscard]] Cycle::NodeRoom RoomUpTo(const Selector& among, std::int64_t enough) const;
  [[nodiscard]] Cycle::NodeRoom RoomIn(std::size_t block, const RowMask& rows) const;
  // How many replicas each of the block's nodes takes at most. With `whoever_comes`, the count also
  // holds once pods of other shapes have been added, which may open nodes.
  [[nodiscard]] RowValues CopiesIn(std::size_t block, bool whoever_comes) const;

  // What the filters read of the cluster's pods: see NodeFilter::Interest.
  class Interests;

  // What keeps out the first replica for which the cluster has no room. See node_limits.cpp.
  [[nodiscard]] Limit WhatLimits() const;
  // Appends each refused node, with the first filter that refuses it.
  void ExplainRefusals(std::vector<Assessment>& out) const;

 private:
  class Survey;

  struct Active {
    const Stage<NodeFilter>* stage;
    NodeFilter::Verdict verdict;
    [[nodiscard]] bool coupled() const { return verdict > NodeFilter::Verdict::kRun; }
  };

  [[nodiscard]] RowMask Apply(const Active& filter, const NodeBlock& nodes, const RowMask& rows,
                              std::vector<Rejection>* log = nullptr) const {
    if (rows.empty() || filter.verdict == NodeFilter::Verdict::kSkip) return rows;
    Selection selection(rows, log);
    filter.stage->Call(&NodeFilter::Filter, cycle_, nodes, selection);
    return selection.live();
  }
  [[nodiscard]] Cycle::NodeRoom RoomIn(const NodeBlock& nodes, const RowMask& rows,
                                       std::int64_t enough = INT64_MAX) const;
  void Lower(const Active& filter, const NodeBlock& nodes, Copies& copies) const;
  [[nodiscard]] Cycle::NodeRoom RoomAmong(const Selector& among, std::size_t block,
                                          std::int64_t enough = INT64_MAX) const;
  [[nodiscard]] std::vector<RowMask> Survivors() const;
  void ChangePod(decltype(&NodeFilter::AddPod) method, const PodClass& pod, Slot node);

  NodeCycle cycle_;
  boost::container::small_vector<Active, 12> active_;
};

class NodeFilters::Interests {
 public:
  // `filters` must outlive it.
  explicit Interests(const NodeFilters& filters);

  // A node that has less than one of these free is refused.
  [[nodiscard]] std::span<const Demand> demands() const { return demands_; }
  // The block's nodes that pass the filters that no pod bears on.
  [[nodiscard]] RowMask PassingAnyway(std::size_t block) const;
  // Those of `rows` that pass the filters that read more of pods than their requests.
  [[nodiscard]] RowMask PassingRules(std::size_t block, RowMask rows) const;
  // Whose answers such a pod bears on other than by what it takes of demands(), if anyone's.
  [[nodiscard]] std::optional<Reach> ReachOf(const PodClass& pod) const;
  // The node's traits under those filters. One that cannot tell them adds its answer instead.
  void AppendTraits(Slot node, Traits& traits) const;

 private:
  const NodeFilters& filters_;
  std::vector<Demand> demands_;
  boost::container::small_vector<const Active*, 8> of_nodes_, of_pods_;
};

}  // namespace placement
