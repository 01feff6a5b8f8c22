#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "placement/whatif.hpp"

// Which nodes a fleet should have, so that it costs least and all that runs still runs.
namespace placement {

struct RightsizeOptions {
  // The fleet must then pass WhatIf with this as WhatIfOptions::each, without any further node.
  std::optional<Loss::Field> survive;
  std::vector<std::string> local_namespaces;  // As in WhatIfOptions.
  std::optional<std::int64_t> max_moves;      // The most pods to evict.
  Deadline deadline;
};

// To carry it out: add the nodes, cordon all that go, evict the pods in the order given, waiting
// for each one's replacement, and remove the nodes. Each list is in the order of the clusters'
// names.
struct RightsizePlan {
  struct Addition {
    std::string cluster;
    std::string node_group;
    std::int32_t nodes = 0;
    std::int32_t target_size = 0;        // With these nodes, and before any is removed.
    std::optional<double> hourly_price;  // Of these nodes together.
  };
  struct Eviction {
    std::string cluster;
    std::string pod;  // "NAMESPACE/NAME".
    std::string from;
    std::string
        to;  // Where the member's scheduler would put it. New nodes are GROUP/new-N, from 1.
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
    std::string pod;  // The one that keeps the node. Empty if something else does.
    std::string reason;
  };
  // Costs are for an hour if the plan is `priced`, and are otherwise numbers of nodes.
  struct Totals {
    std::string cluster;  // Empty for the whole fleet.
    std::int64_t nodes_before = 0;
    std::int64_t nodes_after = 0;
    double cost_before = 0;
    double cost_after = 0;
    double lower_bound = 0;  // No safe plan costs less.
  };

  bool priced = false;  // Some node has a price. Those without one are then left as they are.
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

// The snapshot is not changed. The search has a budget of work and not of time, so the plan is the
// same on every machine and at any thread count. Fails if the engine's profile cannot add nodes,
// if the fleet has nothing of the kind that `survive` names, or once the deadline has passed.
Result<RightsizePlan> Rightsize(const Engine& engine, const Snapshot& snapshot,
                                const RightsizeOptions& options = {});

}  // namespace placement
