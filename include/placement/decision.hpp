#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "placement/model/request.hpp"

namespace placement {

// Why a request was not placed. The names are stable; more may be added.
enum class FailureReason : std::uint8_t {
  kNoPolicy,              // There are policies, and none selects the workload.
  kNoClusterFit,          // The cluster filters left nothing.
  kUnschedulable,         // Too little room, or a rule that cannot be kept.
  kSchedulerError,        // Choosing the clusters failed. The name is Karmada's.
  kWouldMoveReplicas,     // It could be placed, but only by moving replicas that run.
  kSearchLimit,           // The search ran out of budget; an answer may exist.
  kNoSharedArchitecture,  // The pod's images share no architecture.
  kInvalidRequest,        // Engine::Validate refuses it.
  kBindFailed,            // A binder, an extender or the host's client failed to bind it.
  kExtenderError,         // An extender that is not ignorable failed.
  kPluginError,           // A plugin threw or broke its contract.
  kSuspended,             // The binding's scheduling is suspended, so it is left as it is.
  kDeadlineExceeded,      // The deadline passed, or the caller asked to stop. No room was taken.
  kConflict,              // In a Scheduler, the fleet kept changing under each decision.
  kUnchecked,             // With DecideOptions::strict: it may fit, but the input lacks facts.
  kUnknownWorkload,       // The manifest has containers, but its pods cannot be counted.
  kRolloutBlocked,        // The new pods fit, but the rolling update to them would get stuck.
  kInternalError,         // The engine itself threw, because of a bug or a lack of memory.
};

// What a cluster's room was worked out from. A cluster's room is the number of further replicas of
// one workload that it can take.
enum class Basis : std::uint8_t { kUnknown, kSummary, kModels, kNodes };

[[nodiscard]] std::string_view ToString(FailureReason reason);  // "NoClusterFit"
[[nodiscard]] std::string_view ToString(Basis basis);           // "nodes"

// Why a request was not placed, for programs and for people.
struct Failure {
  FailureReason reason = FailureReason::kUnschedulable;
  std::string message;         // One line, for people.
  std::string limited_by;      // The resource or rule that stood in the way, where there is one.
  std::int64_t shortfall = 0;  // The replicas that found no room, where that is the cause.
};

// One change that makes a failed request fit. It has been tried.
struct Fix {
  // The kinds of change, from the smallest to the largest.
  enum class Kind : std::uint8_t {
    kToleration,
    kNodeSelector,
    kRequests,
    kReplicas,
    kPolicy,
    kNodes
  };

  Kind kind = Kind::kToleration;
  std::string message;     // Such as "tolerate the taint dedicated=ml:NoSchedule".
  std::int32_t nodes = 0;  // With kNodes, how many to add.
};

[[nodiscard]] std::string_view ToString(Fix::Kind kind);  // "nodeSelector"

// A cluster or node that was not chosen.
struct Alternative {
  std::string name;
  std::int64_t score = 0;
};

// The replicas that a decision adds to one node.
struct NodeDecision {
  std::string name;
  std::int64_t score = 0;     // The node's score when it was first chosen.
  std::int32_t replicas = 0;  // Added by this decision.
  std::string component;  // In a set of components, the component that these replicas belong to.
  // The node has been ordered or planned, and has not joined its cluster yet. `name` is then a
  // placeholder.
  bool upcoming = false;
  // DRIVER/POOL/NAME of each device that these replicas take, whole or in part.
  std::vector<std::string> devices;
};

// Nodes that a group must add for this decision.
struct ScaleUp {
  std::string node_group;
  // How many nodes this decision adds to the group. It is 0 if the replicas fit on nodes that an
  // earlier decision planned and that nobody has ordered yet. The group must then still be raised
  // to `target_size`.
  std::int32_t nodes = 0;
  std::int32_t replicas = 0;  // How many replicas go on the new nodes.
  // The size that the group must reach, counting the nodes that earlier decisions planned.
  std::int32_t target_size = 0;
  std::optional<double> hourly_price;  // The price of all `nodes`, if it is known.
  std::string machine_type;            // Set if the group must be created first.
};

// What must leave a node before this decision's replicas fit there. The engine evicts nothing.
struct Preemption {
  std::string node;
  std::vector<ObjectRef> victims;  // Pods, by namespace and name.
  // Workloads whose placements are waiting for a permit plugin and must be rejected.
  std::vector<ObjectRef> waiting;
};

// One cluster's part of a decision.
struct ClusterDecision {
  std::string name;
  std::int64_t score = 0;
  std::int32_t replicas = 0;  // The new total, including the replicas that are there already.
  Basis basis = Basis::kUnknown;
  // Where the added replicas go, in the order that the nodes were first chosen. It is empty if the
  // cluster's nodes are not known.
  std::vector<NodeDecision> nodes;
  // The added replicas that fit on no node. Only a profile without a repairer, such as the karmada
  // profile, leaves any.
  std::int32_t unplaced = 0;
  // The nodes to add, with one entry for each node group. Replicas on these are not in `nodes`.
  std::vector<ScaleUp> scale_up;
  // The price of the new nodes, plus the price of the replicas that are not on new nodes.
  std::optional<double> hourly_cost;
  std::vector<Preemption> preempt;        // Filled in only with DecideOptions::preempt.
  std::vector<Alternative> alternatives;  // The next best nodes, with DecideOptions::top.
};

// One plugin's part of the score of a cluster or node.
struct PluginScore {
  std::string plugin;
  std::int64_t score = 0;  // Already multiplied by the plugin's weight.
};

// How one cluster or node fared: rejected if `rejected_by` is set, and scored otherwise.
struct Assessment {
  std::string name;
  std::string rejected_by;  // The first plugin that refused it.
  std::vector<std::string> reasons;
  std::int64_t score = 0;
  std::vector<PluginScore> scores;
};

// What a cluster would take of the request if its node groups grew.
struct GrowthExplanation {
  struct Group {
    std::string name;
    std::int32_t nodes = 0;  // How many nodes the group would add to reach `available`.
    std::string limited_by;  // Such as "up to maxSize". Empty if nothing held the group back.
  };

  // How many replicas the cluster would take, on its present and its new nodes. Counting stops at
  // what the request could use.
  std::int32_t available = 0;
  std::vector<Group> node_groups;
};

// What a cluster would take of the request with new nodes and victims together.
struct PreemptionExplanation {
  std::int32_t available = 0;
  std::int64_t victims = 0;  // How many pods would be evicted to reach `available`.
};

// How one cluster and its nodes fared.
struct ClusterExplanation {
  Assessment cluster;
  // How many more replicas the cluster can take. It is absent if the cluster was rejected or its
  // room is unlimited.
  std::optional<std::int64_t> available;
  std::string limited_by;  // The resource or rule that bounds `available`.
  // How each node fared for the first replica. The best comes first, and the rejected come last.
  std::vector<Assessment> nodes;
  std::optional<GrowthExplanation> growth;          // If the cluster has node groups.
  std::optional<PreemptionExplanation> preemption;  // If the decision looked for victims.
};

// How every cluster fared, as DecideOptions::explain asks.
struct Explanation {
  std::vector<ClusterExplanation> clusters;  // In rank order, then the rejected by name.
};

// Where one request goes, or why it goes nowhere.
struct Decision {
  ObjectRef request;                      // The request's `workload`.
  std::uint64_t snapshot = 0;             // The Snapshot::version of the fleet that was decided on.
  std::optional<Failure> failure;         // If set, `clusters` is empty.
  std::string policy;                     // The request's `policy`.
  std::string affinity_name;              // The group of cluster_affinities that was used.
  std::vector<ClusterDecision> clusters;  // In rank order.
  std::vector<Alternative> alternatives;  // The next best clusters, with DecideOptions::top.
  // Set with DecideOptions::explain. It covers the last affinity group that was tried.
  std::optional<Explanation> explanation;
  std::optional<double> hourly_cost;  // The sum of the clusters' costs, if every cluster has one.
  std::vector<std::string> warnings;
  // In name order, the eligible clusters that were left out because a whole copy of the workload
  // does not fit there. Deciding again once they have room may add them. A warning says the same.
  std::vector<std::string> full_clusters;
  // After a failure, the best placement that can be had instead, in rank order. It keeps every
  // running replica, adds those that fit, and drops the clusters that are being deleted or are
  // excluded. It is absent if it would equal the previous placement, and empty if the workload must
  // leave all of its clusters.
  std::optional<std::vector<ClusterDecision>> partial;
  // Whether `partial` has taken its room, as DecideOptions::reserve_partial asks.
  bool partial_reserved = false;
  // The checks that could not be made, because the input lacks the facts.
  std::vector<Unchecked> unchecked;
  // Changes that would make a failed request fit, smallest first, with DecideOptions::fixes.
  std::vector<Fix> fixes;

  [[nodiscard]] bool scheduled() const { return !failure.has_value(); }

  // The placement to carry out: `clusters`, or else `partial`. Null if nothing should change.
  [[nodiscard]] const std::vector<ClusterDecision>* placement() const {
    if (scheduled()) return &clusters;
    return partial ? &*partial : nullptr;
  }

  // Whether Engine::Place or a Scheduler has taken room for placement().
  [[nodiscard]] bool takes_room() const { return scheduled() || partial_reserved; }
};

}  // namespace placement
