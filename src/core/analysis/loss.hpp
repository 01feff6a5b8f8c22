#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "placement/plugin/row_mask.hpp"
#include "placement/whatif.hpp"

// From what the user says is lost to the clusters and nodes that this means.
namespace placement::whatif {

// What one scenario takes away.
struct Damage {
  // Of a cluster that keeps some nodes, or a node group.
  struct Part {
    Slot cluster = 0;
    std::vector<Slot> nodes;
    std::vector<std::string> groups;  // The node groups whose new nodes would be lost too.
  };

  std::vector<std::string> clusters;  // Those that are lost whole, in name order.
  std::vector<Part> parts;            // In the order of their clusters' names.

  [[nodiscard]] bool empty() const { return clusters.empty() && parts.empty(); }
};

// Of `lose` and `lose_nodes` together. A loss that takes nothing is an error.
Result<Damage> ResolveLosses(const Snapshot& snapshot, const WhatIfOptions& options);

// For each value of `each` or `each_nodes`. It is an error if there is none.
Result<std::map<std::string, Damage>> ResolveEach(const Snapshot& snapshot,
                                                  const WhatIfOptions& options);

// Notes on the clusters that the losses cannot reach, or can only take whole.
[[nodiscard]] std::vector<std::string> NoteWhatLossesMiss(const Snapshot& snapshot,
                                                          const WhatIfOptions& options);

}  // namespace placement::whatif
