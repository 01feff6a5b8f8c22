#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "placement/deadline.hpp"
#include "placement/plugin/fleet_view.hpp"
#include "placement/plugin/plugin.hpp"
#include "placement/plugin/replica.hpp"
#include "placement/plugin/selection.hpp"

// The node level. A plugin prepares once for a request, once more for each cluster, and then works
// a block at a time.
namespace placement {

// One pod shape of one request.
struct PodCycle {
  const Request& request;
  const Replica& replica;
  FleetView fleet;
  CycleState state;

  // A PreFilter that knows the only nodes worth trying may name them here. The others are refused
  // ahead of every filter.
  struct NamedNodes {
    std::vector<std::string> names;
    std::string reason;  // For the others.
  };
  std::optional<NamedNodes> only;

  Deadline deadline;  // For a plugin that waits on something outside the process.
};

// Whose answers may differ now that a pod has come to a node, or left it.
enum class Reach : std::uint8_t {
  kNode,     // Only that node's.
  kCluster,  // Any node's.
};

// What a plugin's answer for one node rests on, as numbers that are only ever compared. Nodes with
// equal traits must get equal answers, and go on doing so whichever other nodes get replicas. For a
// spread over zones and hosts, they are the node's zone and its own count of pods.
using Traits = std::vector<std::int64_t>;

// One pod shape in one cluster. Its state falls back on that of the PodCycle.
struct NodeCycle {
  const Replica& replica;
  const Interner& interner;
  ClusterView cluster;                // With the replicas placed so far.
  std::span<const RowMask> feasible;  // For scorers: by block, the nodes that passed the filters.
  CycleState state;
  std::vector<std::string> warnings;  // For the decision, if replicas are tried here.
  // For UpdateScores: which nodes may have joined or left `feasible` with the last replica.
  Reach feasible_reach = Reach::kCluster;
};

// Refuses nodes. Calls for different blocks and clusters may run at once.
class NodeFilter : public virtual Plugin {
 public:
  enum class Verdict : std::uint8_t {
    kSkip,  // It would refuse no node.
    kRun,
    kRunCoupled,  // A replica on one node may close others.
    kRunOpening,  // It may also open others, so the nodes that take the first are not all.
  };

  virtual Verdict PreFilter(PodCycle& /*cycle*/) const { return Verdict::kRun; }
  // The answer given here counts, unless PreFilter said kSkip.
  virtual Verdict PreFilterCluster(NodeCycle& /*cycle*/) const { return Verdict::kRun; }

  virtual void Filter(const NodeCycle& cycle, const NodeBlock& nodes,
                      Selection& selection) const = 0;

  // For a filter that rations something: lowers the number of replicas that each node takes, and
  // returns true. Filter must refuse exactly the nodes that this lowers to 0.
  virtual bool CountCopies(const NodeCycle& /*cycle*/, const NodeBlock& /*nodes*/,
                           Copies& /*copies*/) const {
    return false;
  }

  // For the message of a failure: what is wrong with the nodes of `refused`, which has a mask for
  // each block. An example is "untolerated taint gpu:NoSchedule". Without it, the reason counts.
  [[nodiscard]] virtual std::string DescribeRefusal(const NodeCycle& /*cycle*/,
                                                    std::span<const RowMask> /*refused*/) const {
    return {};
  }

  // After kRunCoupled or kRunOpening: brings the state up to date with a replica on `node`.
  virtual Reach AddReplica(NodeCycle& /*cycle*/, Slot /*node*/) const { return Reach::kCluster; }

  // Preemption takes residents off a node and puts them back, and cycle.cluster already shows it.
  // Each brings the state up to date and returns true, or returns false to have PreFilterCluster
  // run again, which is always right but slower.
  virtual bool RemovePod(NodeCycle& /*cycle*/, const PodClass& /*pod*/, Slot /*node*/) const {
    return false;
  }
  virtual bool AddPod(NodeCycle& /*cycle*/, const PodClass& /*pod*/, Slot /*node*/) const {
    return false;
  }

  // The rest is optional, and makes preemption and the search for an arrangement faster.

  // What the filter reads of the pods on the cluster's nodes.
  struct Interest {
    bool pods = true;                 // Anything but how much they leave free of `demands`.
    std::span<const Demand> demands;  // It refuses a node that has less than one of these free.
  };
  static constexpr Interest kNodesOnly{false, {}};
  [[nodiscard]] virtual Interest InterestOf(const NodeCycle& /*cycle*/) const { return {}; }

  // With Interest::pods: whose answers a pod of this class bears on, if anyone's.
  [[nodiscard]] virtual std::optional<Reach> ReachOf(const NodeCycle& /*cycle*/,
                                                     const PodClass& /*pod*/) const {
    return Reach::kCluster;
  }

  // With Interest::pods: appends the node's traits, or returns false if it cannot tell them.
  virtual bool FilterTraits(const NodeCycle& /*cycle*/, Slot /*node*/, Traits& /*traits*/) const {
    return false;
  }
};

// Of the raw scores of a cluster's feasible nodes.
struct ScoreRange {
  std::int32_t least = std::numeric_limits<std::int32_t>::max();
  std::int32_t most = std::numeric_limits<std::int32_t>::min();
  bool operator==(const ScoreRange&) const = default;
};

// A raw score that is left out of the ScoreRange.
inline constexpr std::int32_t kUnscored = std::numeric_limits<std::int32_t>::min();

// Ranks the nodes that passed the filters. Calls for different blocks and clusters may run at once.
class NodeScorer : public virtual Plugin {
 public:
  struct Plan {
    bool skip = false;
    std::optional<std::int32_t> same_for_all;  // Score is not called.
    bool normalize = false;                    // Score is raw, and NormalizeScore is called.
    bool coupled = false;      // A node's raw score depends on other nodes: UpdateScores is called.
    bool unexplained = false;  // Explanations leave it out: it says nothing of the first replica.
    bool bounded = false;      // Bound is called, unless `normalize` is set.
  };

  // Returns false to be skipped in every cluster.
  virtual bool PreScore(PodCycle& /*cycle*/) const { return true; }
  virtual Plan PreScoreCluster(NodeCycle& /*cycle*/) const { return {}; }

  // Scores at least `rows`. Once normalised, a score outside 0..kMaxScore fails the request.
  virtual void Score(const NodeCycle& cycle, const NodeBlock& nodes, const RowMask& rows,
                     RowValues& scores) const = 0;
  // A quick estimate of each of `rows`, within 0..kMaxScore and never below its score. Score is
  // then asked only about the node that looks best, or about the block if that was overrated, so
  // this pays if it is nearly always exact. Returns false if it has no estimate for the block.
  virtual bool Bound(const NodeCycle& /*cycle*/, const NodeBlock& /*nodes*/,
                     const RowMask& /*rows*/, RowValues& /*bounds*/) const {
    return false;
  }
  // Turns the raw scores of `rows` into final ones, in place. The other rows hold any value.
  virtual void NormalizeScore(const ScoreRange& /*range*/, const RowMask& /*rows*/,
                              RowValues& /*scores*/) const {}

  // Brings the state up to date with a replica on `node`, and with cycle.feasible.
  virtual Reach UpdateScores(NodeCycle& /*cycle*/, Slot /*node*/) const { return Reach::kCluster; }

  // For a coupled scorer: appends the traits of the node's raw score, or returns false if it cannot
  // tell them. With traits, each of a request's many replicas scores one node of each kind.
  virtual bool ScoreTraits(const NodeCycle& /*cycle*/, Slot /*node*/, Traits& /*traits*/) const {
    return false;
  }
};

// For a simple filter that looks at one node at a time.
class PerNodeFilter : public NodeFilter {
 public:
  // The reason to refuse the node, if there is one.
  [[nodiscard]] virtual std::optional<Reason> Refuse(const NodeCycle& cycle, const NodeBlock& nodes,
                                                     std::size_t row) const = 0;

  void Filter(const NodeCycle& cycle, const NodeBlock& nodes, Selection& selection) const final;
};

// For a simple scorer that looks at one node at a time.
class PerNodeScorer : public NodeScorer {
 public:
  [[nodiscard]] virtual std::int32_t ScoreNode(const NodeCycle& cycle, const NodeBlock& nodes,
                                               std::size_t row) const = 0;

  void Score(const NodeCycle& cycle, const NodeBlock& nodes, const RowMask& rows,
             RowValues& scores) const final;
};

}  // namespace placement
