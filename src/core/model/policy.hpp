#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "placement/model/placement.hpp"
#include "placement/model/request.hpp"

namespace placement {

struct ResourceSelector {
  std::string api_version;
  std::string kind;
  std::string namespace_name;  // Empty for any.
  std::string name;            // If given, label_selector is ignored.
  std::optional<LabelSelector> label_selector;
};

// Karmada's PropagationPolicy or, without a namespace, its ClusterPropagationPolicy.
struct PropagationPolicy {
  std::string namespace_name;
  std::string name;
  std::int32_t priority = 0;
  std::vector<ResourceSelector> resource_selectors;
  Placement placement;
  std::string affinity_label_key;       // workloadAffinity.affinity.groupByLabelKey
  std::string anti_affinity_label_key;  // workloadAffinity.antiAffinity.groupByLabelKey
  std::vector<std::string> warnings;    // Passed on to the requests that it selects.
};

// How closely `selector` picks the workload: by name 3, by labels 2, by kind alone 1, not at all 0.
// If the workload's `labels` are null, they are taken to match.
[[nodiscard]] int MatchRank(const ResourceSelector& selector, const ObjectRef& workload,
                            const Labels* labels);

// The policy that Karmada would choose for `request`'s workload, or null if none selects it.
[[nodiscard]] const PropagationPolicy* MatchPolicy(std::span<const PropagationPolicy> policies,
                                                   const Request& request);

// Gives `request` the policy's name, placement, workload groups and warnings.
void ApplyPolicy(const PropagationPolicy& policy, Request& request);

}  // namespace placement
