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

// The extension points that choose nodes. A plugin prepares once for a request and once more for
// each cluster. It then works on one block of nodes at a time (see row_mask.hpp).
namespace placement {

// What a node plugin is given when it prepares for one pod shape of a request, before any cluster.
struct PodCycle {
  const Request& request;
  const Replica& replica;
  FleetView fleet;
  CycleState state;

  // A PreFilter that knows the only nodes worth trying may name them here. The others are refused
  // ahead of every filter.
  struct NamedNodes {
    std::vector<std::string> names;
    std::string reason;  // The reason with which the other nodes are refused.
  };
  std::optional<NamedNodes> only;

  Deadline deadline;  // For a plugin that waits on something outside the process.
};

// The nodes for which a plugin's answer may change when a pod comes to one node, or leaves it.
enum class Reach : std::uint8_t {
  kNode,     // Only that node.
  kCluster,  // Any node of the cluster.
};

// What a plugin's answer for one node rests on, as numbers that are only ever compared. Nodes with
// equal traits must get equal answers, and go on doing so whichever other nodes get replicas. For a
// spread over zones and hosts, they are the node's zone and its own count of pods.
using Traits = std::vector<std::int64_t>;

// What a node plugin is given for one pod shape in one cluster. A value that `state` lacks is
// looked up in the state of the PodCycle.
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
    kRunCoupled,  // Placing a replica on one node may make the filter refuse other nodes.
    // As kRunCoupled, but placing a replica may also make the filter accept nodes that it refused.
    kRunOpening,
  };

  // Prepares for one pod shape of a request, before any cluster.
  virtual Verdict PreFilter(PodCycle& /*cycle*/) const { return Verdict::kRun; }
  // Prepares for one cluster, unless PreFilter said kSkip. Its verdict is the one that applies to
  // that cluster. It may be called again, as after RemovePod.
  virtual Verdict PreFilterCluster(NodeCycle& /*cycle*/) const { return Verdict::kRun; }

  // Drops the nodes that it refuses from `selection`.
  virtual void Filter(const NodeCycle& cycle, const NodeBlock& nodes,
                      Selection& selection) const = 0;

  // For a filter that rations something: lowers the number of replicas that each node takes, and
  // returns true. Filter must refuse exactly the nodes that this lowers to 0.
  virtual bool CountCopies(const NodeCycle& /*cycle*/, const NodeBlock& /*nodes*/,
                           Copies& /*copies*/) const {
    return false;
  }

  // Says, for the message of a failure, what is wrong with the nodes of `refused`, which has a mask
  // for each block. An example is "untolerated taint gpu:NoSchedule". If the result is empty, the
  // message uses the Reason that Filter gave.
  [[nodiscard]] virtual std::string DescribeRefusal(const NodeCycle& /*cycle*/,
                                                    std::span<const RowMask> /*refused*/) const {
    return {};
  }

  // After kRunCoupled or kRunOpening: brings the state up to date with a replica on `node`.
  virtual Reach AddReplica(NodeCycle& /*cycle*/, Slot /*node*/) const { return Reach::kCluster; }

  // Preemption calls these as it takes running pods off a node and puts them back. cycle.cluster
  // already shows the change. Each brings the state up to date and returns true, or returns false
  // to have PreFilterCluster run again, which is always right but slower.
  virtual bool RemovePod(NodeCycle& /*cycle*/, const PodClass& /*pod*/, Slot /*node*/) const {
    return false;
  }
  virtual bool AddPod(NodeCycle& /*cycle*/, const PodClass& /*pod*/, Slot /*node*/) const {
    return false;
  }

  // The rest is optional, and makes preemption and the search for an arrangement faster.

  // What the filter reads of the pods on the cluster's nodes.
  struct Interest {
    // Whether it reads anything of the pods besides how much of `demands` they leave free.
    bool pods = true;
    std::span<const Demand> demands;  // It refuses a node that has less than one of these free.
  };
  // The Interest of a filter that reads nothing of the pods.
  static constexpr Interest kNodesOnly{false, {}};
  [[nodiscard]] virtual Interest InterestOf(const NodeCycle& /*cycle*/) const { return {}; }

  // Called if Interest::pods is set. Returns the nodes for which a pod of this class can change the
  // filter's answer, or nothing if it changes no answer.
  [[nodiscard]] virtual std::optional<Reach> ReachOf(const NodeCycle& /*cycle*/,
                                                     const PodClass& /*pod*/) const {
    return Reach::kCluster;
  }

  // Called if Interest::pods is set. Appends the node's Traits, or returns false if it cannot tell
  // them.
  virtual bool FilterTraits(const NodeCycle& /*cycle*/, Slot /*node*/, Traits& /*traits*/) const {
    return false;
  }
};

// The lowest and the highest raw score among a cluster's feasible nodes.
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
  // How the engine is to call the scorer in one cluster.
  struct Plan {
    bool skip = false;
    // If set, every node gets this score without a call to Score.
    std::optional<std::int32_t> same_for_all;
    bool normalize = false;  // Score is raw, and NormalizeScore is called.
    bool coupled = false;    // A node's raw score depends on other nodes: UpdateScores is called.
    // Explanations leave the scorer out, because it has no effect on the first replica.
    bool unexplained = false;
    bool bounded = false;  // Bound is called, unless `normalize` is set.
  };

  // Returns false to be skipped in every cluster.
  virtual bool PreScore(PodCycle& /*cycle*/) const { return true; }
  virtual Plan PreScoreCluster(NodeCycle& /*cycle*/) const { return {}; }

  // Sets the score of each of `rows`, and may write to other rows too. A score that is outside
  // 0..kMaxScore after normalisation fails the request.
  virtual void Score(const NodeCycle& cycle, const NodeBlock& nodes, const RowMask& rows,
                     RowValues& scores) const = 0;
  // Sets a quick upper bound on the score of each of `rows`, within 0..kMaxScore. The engine then
  // calls Score only for the node with the best bound or, if that node scores below its bound, for
  // the whole block. So this saves time if the bound is nearly always exact. Returns false if it
  // has no bounds for the block.
  virtual bool Bound(const NodeCycle& /*cycle*/, const NodeBlock& /*nodes*/,
                     const RowMask& /*rows*/, RowValues& /*bounds*/) const {
    return false;
  }
  // Turns the raw scores of `rows` into final ones, in place. The other rows hold any value.
  virtual void NormalizeScore(const ScoreRange& /*range*/, const RowMask& /*rows*/,
                              RowValues& /*scores*/) const {}

  // Brings the state up to date with a replica on `node`, and with cycle.feasible.
  virtual Reach UpdateScores(NodeCycle& /*cycle*/, Slot /*node*/) const { return Reach::kCluster; }

  // Called if Plan::coupled is set. Appends the Traits that the node's raw score depends on, or
  // returns false if it cannot tell them. With traits, the engine scores only one node of each set
  // with equal traits for each replica, which speeds up a request with many replicas.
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
