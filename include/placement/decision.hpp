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
  kSchedulerError,        // Karmada's name for a selection that failed.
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
  kUnknownWorkload,       // It holds containers, and nothing says how to count its pods.
  kRolloutBlocked,        // Its new pods fit, but a rolling update would stick on the way to them.
  kInternalError,         // The engine itself threw, because of a bug or a lack of memory.
};

// What a cluster's room was worked out from.
enum class Basis : std::uint8_t { kUnknown, kSummary, kModels, kNodes };

[[nodiscard]] std::string_view ToString(FailureReason reason);  // "NoClusterFit"
[[nodiscard]] std::string_view ToString(Basis basis);           // "nodes"

struct Failure {
  FailureReason reason = FailureReason::kUnschedulable;
  std::string message;         // One line, for people.
  std::string limited_by;      // The resource or rule that stood in the way, where there is one.
  std::int64_t shortfall = 0;  // The replicas that found no room, where that is the cause.
};

// One change that makes a failed request fit. It has been tried.
struct Fix {
  // In the order of their size.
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

struct NodeDecision {
  std::string name;
  std::int64_t score = 0;     // When the node was first chosen.
  std::int32_t replicas = 0;  // Added by this decision.
  std::string component;      // In a set of components, the one that these replicas are of.
  bool upcoming = false;      // It has been ordered or reserved, and `name` is a stand-in.
  // DRIVER/POOL/NAME of each device that these replicas take, whole or in part.
  std::vector<std::string> devices;
};

// Nodes that a group must add for this decision.
struct ScaleUp {
  std::string node_group;
  // 0 if it only uses upcoming nodes that an earlier decision planned and nobody has ordered yet.
  std::int32_t nodes = 0;
  std::int32_t replicas = 0;           // On those nodes.
  std::int32_t target_size = 0;        // What the group must reach, earlier plans included.
  std::optional<double> hourly_price;  // Of `nodes` together.
  std::string machine_type;            // Set if the group must be created first.
};

// What must leave a node before this decision's replicas fit there. The engine evicts nothing.
struct Preemption {
  std::string node;
  std::vector<ObjectRef> victims;  // Pods, by namespace and name.
  std::vector<ObjectRef> waiting;  // Workloads whose placements wait on a permit, to be rejected.
};

struct ClusterDecision {
  std::string name;
  std::int64_t score = 0;
  std::int32_t replicas = 0;  // The new total.
  Basis basis = Basis::kUnknown;
  std::vector<NodeDecision> nodes;    // In order of first choice; empty where nodes are not known.
  std::int32_t unplaced = 0;          // Added replicas that fit on no node (the karmada profile).
  std::vector<ScaleUp> scale_up;      // By group. Replicas on new nodes are not in `nodes`.
  std::optional<double> hourly_cost;  // Its new nodes, and its other replicas at their price.
  std::vector<Preemption> preempt;    // With DecideOptions::preempt.
  std::vector<Alternative> alternatives;  // The next nodes, with DecideOptions::top.
};

struct PluginScore {
  std::string plugin;
  std::int64_t score = 0;  // Weighted.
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
    std::int32_t nodes = 0;  // What it would add for `available`.
    std::string limited_by;  // Such as "up to maxSize". Empty if nothing held the group back.
  };

  std::int32_t available = 0;  // Present room included, and no more than the request could use.
  std::vector<Group> node_groups;
};

// What a cluster would take of the request with new nodes and victims together.
struct PreemptionExplanation {
  std::int32_t available = 0;
  std::int64_t victims = 0;  // The pods that would go for all of `available`.
};

struct ClusterExplanation {
  Assessment cluster;
  std::optional<std::int64_t> available;  // Room. Absent if rejected, or if room is unlimited.
  std::string limited_by;                 // The resource or rule that bounds `available`.
  std::vector<Assessment> nodes;  // As the first replica saw them: best first, then the rejected.
  std::optional<GrowthExplanation> growth;          // If the cluster has node groups.
  std::optional<PreemptionExplanation> preemption;  // If the decision looked for victims.
};

struct Explanation {
  std::vector<ClusterExplanation> clusters;  // In rank order, then the rejected by name.
};

// Where one request goes, or why it goes nowhere.
struct Decision {
  ObjectRef request;                       // Request::workload.
  std::uint64_t snapshot = 0;              // The version that was decided on.
  std::optional<Failure> failure;          // If set, `clusters` is empty.
  std::string policy;                      // Request::policy.
  std::string affinity_name;               // The group of cluster_affinities that was used.
  std::vector<ClusterDecision> clusters;   // In rank order.
  std::vector<Alternative> alternatives;   // The next clusters, with DecideOptions::top.
  std::optional<Explanation> explanation;  // Of the last group tried, with DecideOptions::explain.
  std::optional<double> hourly_cost;       // Of all clusters, if each has one.
  std::vector<std::string> warnings;
  // In name order, the eligible clusters that were left out because a whole copy of the workload
  // does not fit there. Deciding again once they have room may add them. A warning says the same.
  std::vector<std::string> full_clusters;
  // Of a failure: the best placement that can be had instead, in rank order. It keeps every running
  // replica, adds those that fit, and lets go of clusters that are being deleted or are excluded.
  // It is absent if that is the previous placement, and empty if the workload must leave all of it.
  std::optional<std::vector<ClusterDecision>> partial;
  // Whether `partial` has taken its room, as DecideOptions::reserve_partial asks.
  bool partial_reserved = false;
  std::vector<Unchecked> unchecked;
  std::vector<Fix> fixes;  // Of a failure, with DecideOptions::fixes. The smallest is first.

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
