#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "placement/engine.hpp"

// Decides a fleet's workloads again on an altered copy of the fleet. The workloads are the fleet's
// bindings, and also what its members run without a binding. In this file, "binding" stands for
// both.
namespace placement {

// A part of the fleet to lose: the clusters whose `field` equals `name`. Losing a zone removes only
// the nodes that have that zone's label. If a cluster's nodes have no zone labels, or are not
// known, losing any of its zones removes the whole cluster.
struct Loss {
  enum class Field : std::uint8_t { kCluster, kRegion, kZone, kProvider };
  Field field = Field::kCluster;
  std::string name;
};

// Parses "cluster", "region", "zone" or "provider".
Result<Loss::Field> ParseLossField(std::string_view text);
// Parses "CLUSTER" or "FIELD=VALUE", such as "region=us".
Result<Loss> ParseLoss(std::string_view text);

// The question for WhatIf. The losses and `changes` are applied first, then `rebalance`, and then
// `each` or `each_nodes`.
struct WhatIfOptions {
  std::vector<Loss> lose;
  // Changed or new workloads. A request whose workload has a binding replaces that binding, and
  // starts from the clusters that the binding runs in.
  std::vector<Request> changes;

  // Move placements back toward what their policies would give now, moving at most `max_moves`
  // replicas.
  bool rebalance = false;
  std::optional<std::int64_t> max_moves;
  // If this is set, rebalancing moves only the bindings for which it returns true.
  std::function<bool(const Request& binding)> may_move;

  // Also try the loss of each value of this field in turn, such as each region. Every such scenario
  // starts from the fleet as the losses, changes and rebalancing leave it.
  std::optional<Loss::Field> each;

  // A second engine to ask about each binding, on the same state. The result then lists only the
  // bindings on which the engines differ, or that do not fit. The cache must also keep the derived
  // columns that this engine's plugins read.
  std::optional<Engine> compare_with;

  DecideOptions decide;

  // Reports progress. It is called often and from any thread, but never twice at once. `total` may
  // grow. Returning false stops the work, and WhatIf then fails with kCancelled.
  std::function<bool(std::size_t done, std::size_t total)> progress;

  // The nodes that match any of these are lost too, in every cluster.
  std::vector<LabelSelector> lose_nodes;
  // In place of `each`: lose the nodes with each value of this label in turn.
  std::string each_nodes;
  // Workloads without a binding never leave their cluster if they are in one of these namespaces,
  // or in one whose name starts with "kube-".
  std::vector<std::string> local_namespaces;
};

// Replicas that move between clusters. If `from` is empty they are added, and if `to` is empty they
// are removed. If `from` equals `to`, the pods of lost nodes go to other nodes of their cluster.
// `replicas` is 0 for a workload that is not counted in replicas, such as a set of components.
struct Move {
  std::string from;
  std::string to;
  std::int32_t replicas = 0;

  bool operator==(const Move&) const = default;
};

// Returns the fewest moves that lead from `before` to Decision::placement(), in the order of the
// clusters' names. For a partial placement, the replicas that find no place are left out.
[[nodiscard]] std::vector<Move> MovesOf(std::span<const ClusterReplicas> before,
                                        const Decision& decision);

// How the engine of WhatIfOptions::compare_with decided a binding differently.
struct Comparison {
  Decision decision;  // The other engine's decision.
  // What is wrong with that decision or, if nothing is, why both decisions are valid.
  std::vector<std::string> reasons;
};

// What happens to one binding in a scenario.
struct BindingOutcome {
  // If the decision failed, the replicas that survive stay, and its `partial` may add some.
  Decision decision;
  // Where the replicas were.
  std::vector<ClusterReplicas> before;
  std::vector<Move> moves;
  std::optional<Comparison> comparison;  // Set if WhatIfOptions::compare_with decides otherwise.
  bool loses_data = false;  // Some of its replicas start in a cluster that lacks their volumes.
};

// How full a cluster is, by its nodes or else its summary. Without either, the lists are empty.
struct ClusterUse {
  std::string name;
  ResourceList allocatable;
  ResourceList used;

  bool operator==(const ClusterUse&) const = default;
};

// Returns how full each cluster is, in name order.
[[nodiscard]] std::vector<ClusterUse> MeasureUse(const Snapshot& snapshot);

// The nodes that a cluster loses, while it keeps others.
struct LostNodes {
  std::string cluster;
  std::vector<std::string> nodes;  // In name order.
};

// Counts the pods of lost clusters and nodes that nothing would start elsewhere.
struct LeftBehind {
  static constexpr std::size_t kMostNamed = 100;

  std::size_t per_node = 0;  // Those of DaemonSets, and static pods.
  std::size_t local = 0;     // Those that WhatIfOptions::local_namespaces ties to their cluster.
  std::size_t ownerless = 0;
  // The first kMostNamed of the ownerless pods by name, as "CLUSTER/NAMESPACE/NAME".
  std::vector<std::string> ownerless_names;
};

// A PodDisruptionBudget that would keep `kubectl drain` from emptying the lost nodes.
struct BlockedDrain {
  std::string cluster;
  std::string budget;  // "NAMESPACE/NAME".
  std::string message;
};

// The outcome of one set of losses and changes.
struct Scenario {
  std::string lost;                        // With `each` or `each_nodes`, the value that is lost.
  std::vector<std::string> lost_clusters;  // In name order.
  std::size_t decided = 0;                 // How many bindings were decided again.
  std::vector<BindingOutcome> bindings;    // Those that change or do not fit, in order of deciding.
  std::vector<ClusterUse> use;             // The use afterwards, of each cluster whose use changed.
  std::vector<LostNodes> lost_nodes;       // In the order of the clusters' names.
  LeftBehind left_behind;
  std::vector<BlockedDrain> blocked_drains;

  [[nodiscard]] bool fits() const;  // Whether no binding failed.
};

// The answer of WhatIf.
struct WhatIfResult {
  Scenario main;   // The outcome of the losses, changes and rebalancing.
  Snapshot after;  // The fleet as `main` leaves it, with its bindings brought up to date.
  // A scenario for each value of WhatIfOptions::each or each_nodes, in name order. Each starts from
  // `after`.
  std::vector<Scenario> each;
  std::vector<std::string> notes;  // For the user.
  bool has_bindings = true;  // Whether the fleet that was asked about has any Karmada bindings.

  [[nodiscard]] bool fits() const;  // Whether no binding failed in any scenario.
};

// The workloads that the members run and no binding covers, in the order of their kinds, namespaces
// and names. Each is read from its MemberWorkloads or else from its pods' controllers. Those of one
// kind, namespace and name are one workload, whose `previous` has its replicas in each cluster.
[[nodiscard]] std::vector<Request> ObserveWorkloads(const Snapshot& snapshot);

// Applies `options` to a copy of the fleet, and decides the affected bindings again. With nothing
// to lose, change or rebalance, it decides every binding again as it stands. The snapshot is not
// changed, and the result is the same at any thread count. Fails if a loss names nothing in the
// fleet, or if the engine refuses a change.
Result<WhatIfResult> WhatIf(const Engine& engine, const Snapshot& snapshot,
                            const WhatIfOptions& options = {});

}  // namespace placement
