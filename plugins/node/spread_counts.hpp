#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "common/domain_counts.hpp"
#include "common/node_matcher.hpp"
#include "placement/plugin/node_plugin.hpp"

// What PodTopologySpread's filter and score share: the pods that each constraint counts.
namespace placement {

// The pod's hard constraints, or its soft ones, prepared once for a request.
struct SpreadRules {
  struct Rule {
    const TopologySpreadConstraint* given;
    Symbol key;
    std::optional<Selector> selector;
    bool matches_self = false;

    // An empty selector matches every pod, and yet counts none.
    [[nodiscard]] bool counts() const { return selector && !selector->empty(); }
    [[nodiscard]] bool counts_self() const { return matches_self && counts(); }
  };

  // Empty if the pod has none of that kind. `defaults` apply to a pod with no constraints at all.
  static std::optional<SpreadRules> Of(const PodCycle& cycle, bool hard,
                                       std::span<const TopologySpreadConstraint> defaults);

  std::vector<Rule> rules;
  NodeMatcher affinity;
  bool needs_every_key = true;  // If not, a node is scored on the keys that it has.
};

// Those constraints in one cluster.
struct SpreadCounts {
  struct Counted {
    const SpreadRules::Rule* rule;
    DomainCounts counts;
    std::vector<RowMask> included;  // By block, the nodes whose pods count.

    // Counts a replica on `node`, and returns whether it did.
    bool AddReplica(Slot node);
  };

  SpreadCounts(const SpreadRules& rules, const NodeCycle& cycle);

  void AppendTraits(Slot node, Traits& traits) const {
    for (const Counted& each : all) traits.push_back(each.counts.TraitOf(node));
  }

  std::vector<Counted> all;
  std::vector<RowMask> labelled;  // By block, the nodes that have every constraint's key.
};

}  // namespace placement
