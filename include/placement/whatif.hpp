#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "placement/engine.hpp"

// Decides a fleet's workloads again on an altered copy of it. Those are its bindings, and what its
// members run without one. Here, "binding" stands for both.
namespace placement {

// The clusters that have `name` in a field. A zone takes only the nodes with that zone's label. A
// cluster whose nodes have no zone labels, or are not known, goes whole with any of its zones.
struct Loss {
  enum class Field : std::uint8_t { kCluster, kRegion, kZone, kProvider };
  Field field = Field::kCluster;
  std::string name;
};

// "cluster", "region", "zone" or "provider".
Result<Loss::Field> ParseLossField(std::string_view text);
// "CLUSTER" or "FIELD=VALUE".
Result<Loss> ParseLoss(std::string_view text);

struct WhatIfOptions {
  std::vector<Loss> lose;
  // Each replaces its workload's binding and starts from where that is, or else is a new workload.
  std::vector<Request> changes;

  // Then bring placements back toward their policies, moving at most `max_moves` replicas.
  bool rebalance = false;
  std::optional<std::int64_t> max_moves;
  std::function<bool(const Request& binding)> may_move;  // If it is set, the others stay.

  // Then, on what all that leaves, lose each value of this field by itself.
  std::optional<Loss::Field> each;

  // Also asks this engine about each binding, on the same state, and lists only the bindings where
  // it differs or that do not fit. The cache must keep its derived columns too.
  std::optional<Engine> compare_with;

  DecideOptions decide;

  // Called often, from any thread but one at a time. `total` may grow. Returning false stops the
  // work, and WhatIf then fails with kCancelled.
  std::function<bool(std::size_t done, std::size_t total)> progress;

  // The nodes that match any of these are lost too, in every cluster.
  std::vector<LabelSelector> lose_nodes;
  // In place of `each`: lose the nodes with each value of this label in turn.
  std::string each_nodes;
  // Workloads without a binding never leave their cluster if they are in one of these namespaces,
  // or in one whose name starts with "kube-".
  std::vector<std::string> local_namespaces;
};

// Without `from` replicas are added, and without `to` they go. What is not counted in replicas,
// such as a set of components, moves with 0. If `from` equals `to`, pods of lost nodes go to other
// nodes of their cluster.
struct Move {
  std::string from;
  std::string to;
  std::int32_t replicas = 0;

  bool operator==(const Move&) const = default;
};

// The fewest moves that lead from `before` to Decision::placement(), by name. Those of a partial
// placement leave out the replicas that find no place.
[[nodiscard]] std::vector<Move> MovesOf(std::span<const ClusterReplicas> before,
                                        const Decision& decision);

struct Comparison {
  Decision decision;                 // The other engine's.
  std::vector<std::string> reasons;  // What is wrong with it, or else why both are sound.
};

struct BindingOutcome {
  Decision decision;  // If it failed, the replicas that survive stay, and `partial` may add some.
  std::vector<ClusterReplicas> before;
  std::vector<Move> moves;
  std::optional<Comparison> comparison;  // If WhatIfOptions::compare_with differs.
  bool loses_data = false;  // Some of its replicas start in a cluster that lacks their volumes.
};

// How full a cluster is, by its nodes or else its summary. Without either, the lists are empty.
struct ClusterUse {
  std::string name;
  ResourceList allocatable;
  ResourceList used;

  bool operator==(const ClusterUse&) const = default;
};

// Of every cluster, in name order.
[[nodiscard]] std::vector<ClusterUse> MeasureUse(const Snapshot& snapshot);

// The nodes that a cluster loses, while it keeps others.
struct LostNodes {
  std::string cluster;
  std::vector<std::string> nodes;  // In name order.
};

// The pods of lost clusters and nodes that nothing starts elsewhere.
struct LeftBehind {
  static constexpr std::size_t kMostNamed = 100;

  std::size_t per_node = 0;  // Those of DaemonSets, and static pods.
  std::size_t local = 0;     // See WhatIfOptions::local_namespaces.
  std::size_t ownerless = 0;
  std::vector<std::string> ownerless_names;  // The first by name, as "CLUSTER/NAMESPACE/NAME".
};

// A PodDisruptionBudget that would keep `kubectl drain` from emptying the lost nodes.
struct BlockedDrain {
  std::string cluster;
  std::string budget;  // "NAMESPACE/NAME".
  std::string message;
};

struct Scenario {
  std::string lost;                        // With `each` or `each_nodes`, the value that is lost.
  std::vector<std::string> lost_clusters;  // In name order.
  std::size_t decided = 0;                 // The bindings that were decided again.
  std::vector<BindingOutcome> bindings;    // Those that change or do not fit, in order of deciding.
  std::vector<ClusterUse> use;             // Afterwards, of the clusters where it changed.
  std::vector<LostNodes> lost_nodes;       // In the order of the clusters' names.
  LeftBehind left_behind;
  std::vector<BlockedDrain> blocked_drains;

  [[nodiscard]] bool fits() const;  // Whether no binding failed.
};

struct WhatIfResult {
  Scenario main;   // All but `each`.
  Snapshot after;  // The fleet as `main` leaves it, with its bindings brought up to date.
  std::vector<Scenario> each;      // In name order. Each starts from `after`.
  std::vector<std::string> notes;  // For the user.
  bool has_bindings = true;        // Whether the fleet that was asked about has any of Karmada's.

  [[nodiscard]] bool fits() const;  // Whether every scenario does.
};

// The workloads that the members run and no binding covers, in the order of their kinds, namespaces
// and names. Each is read from its MemberWorkloads or else from its pods' controllers. Those of one
// kind, namespace and name are one workload, whose `previous` has its replicas in each cluster.
[[nodiscard]] std::vector<Request> ObserveWorkloads(const Snapshot& snapshot);

// With nothing to lose, change or rebalance, it decides every binding again as it stands. The
// snapshot is not changed, and the result is the same at any thread count. Fails if a loss names
// nothing in the fleet, or if the engine refuses a change.
Result<WhatIfResult> WhatIf(const Engine& engine, const Snapshot& snapshot,
                            const WhatIfOptions& options = {});

}  // namespace placement
