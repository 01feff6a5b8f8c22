#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "placement/whatif.hpp"

// Which nodes a fleet should have, so that it costs least and all that runs still runs.
namespace placement {

// The conditions that a plan of Rightsize must meet.
struct RightsizeOptions {
  // Keep enough nodes to survive the loss of any one cluster, region, zone or provider. That is,
  // the planned fleet must pass WhatIf with this as WhatIfOptions::each, without adding a node.
  std::optional<Loss::Field> survive;
  std::vector<std::string> local_namespaces;  // As in WhatIfOptions.
  std::optional<std::int64_t> max_moves;      // The most pods to evict.
  Deadline deadline;
};

// The nodes to add and remove, and the pods to move. Each list is in the order of the clusters'
// names. To carry the plan out:
// - Add the nodes of `add`.
// - Cordon all the nodes of `remove`.
// - Evict the pods of `moves` in the order given, and wait for each one's replacement.
// - Remove the nodes.
struct RightsizePlan {
  struct Addition {
    std::string cluster;
    std::string node_group;
    std::int32_t nodes = 0;
    std::int32_t target_size = 0;        // With these nodes, and before any is removed.
    std::optional<double> hourly_price;  // The price of all these nodes.
  };
  // One pod to evict from the node `from`. `to` is the node that the member's scheduler would give
  // its replacement. New nodes are named GROUP/new-N, with N counting from 1.
  struct Eviction {
    std::string cluster;
    std::string pod;  // "NAMESPACE/NAME".
    std::string from;
    std::string to;
  };
  struct Removal {
    std::string cluster;
    std::string node;
    std::string node_group;  // Empty if it is in none.
    std::optional<double> hourly_price;
  };
  // A node that stays although its pods ask for less than half of it.
  struct Pinned {
    std::string cluster;
    std::string node;
    std::string pod;  // The pod that keeps the node in use. Empty if the reason is not a pod.
    std::string reason;
  };
  // The nodes and costs before and after the plan. Costs are for an hour if the plan is `priced`,
  // and are otherwise numbers of nodes.
  struct Totals {
    std::string cluster;  // Empty for the whole fleet.
    std::int64_t nodes_before = 0;
    std::int64_t nodes_after = 0;
    double cost_before = 0;
    double cost_after = 0;
    double lower_bound = 0;  // No safe plan costs less.
  };

  // Whether any node has a price. If so, the plan leaves the nodes without a price as they are.
  bool priced = false;
  Totals fleet;
  std::vector<Totals> clusters;
  std::vector<Addition> add;
  std::vector<Eviction> moves;
  std::vector<Removal> remove;
  std::vector<Pinned> pinned;
  // The losses that no plan survives, even with all the nodes that could be added. If there are
  // any, the plan changes nothing.
  std::vector<Scenario> unsurvived;
  std::vector<std::string> notes;  // For the user.
  Snapshot after;                  // The fleet as the plan leaves it.
};

// Plans the cheapest nodes that it can find on which all of the fleet's pods still run. The
// snapshot is not changed. The search has a budget of work and not of time, so the plan is the same
// on every machine and at any thread count. Fails if the engine's profile cannot add nodes, if the
// fleet has nothing of the kind that `survive` names, or once the deadline has passed.
Result<RightsizePlan> Rightsize(const Engine& engine, const Snapshot& snapshot,
                                const RightsizeOptions& options = {});

}  // namespace placement
