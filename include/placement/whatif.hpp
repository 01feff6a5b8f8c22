#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "placement/engine.hpp"

// Decides a fleet's bindings again on an altered copy of it.
namespace placement {

// The clusters that have `name` in a field. A cluster goes whole with any one of its zones.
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
};

// Without `from` replicas are added, and without `to` they go. What is not counted in replicas,
// such as a set of components, moves with 0.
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

struct Scenario {
  std::string lost;                        // With WhatIfOptions::each, the field's value.
  std::vector<std::string> lost_clusters;  // In name order.
  std::size_t decided = 0;                 // The bindings that were decided again.
  std::vector<BindingOutcome> bindings;    // Those that change or do not fit, in order of deciding.
  std::vector<ClusterUse> use;             // Afterwards, of the clusters where it changed.

  [[nodiscard]] bool fits() const;  // Whether no binding failed.
};

struct WhatIfResult {
  Scenario main;   // All but `each`.
  Snapshot after;  // The fleet as `main` leaves it, with its bindings brought up to date.
  std::vector<Scenario> each;      // In name order. Each starts from `after`.
  std::vector<std::string> notes;  // For the user.

  [[nodiscard]] bool fits() const;  // Whether every scenario does.
};

// With nothing to lose, change or rebalance, it decides every binding again as it stands. The
// snapshot is not changed, and the result is the same at any thread count. Fails if a loss names
// nothing in the fleet, or if the engine refuses a change.
Result<WhatIfResult> WhatIf(const Engine& engine, const Snapshot& snapshot,
                            const WhatIfOptions& options = {});

}  // namespace placement
