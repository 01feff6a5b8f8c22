#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <string_view>
#include <unordered_map>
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
  bool propagates_dependencies = false;
};

// How closely `selector` picks the workload: by name 3, by labels 2, by kind alone 1, not at all 0.
// If the workload's `labels` are null, they are taken to match.
[[nodiscard]] int MatchRank(const ResourceSelector& selector, const ObjectRef& workload,
                            const Labels* labels);

// The policy that Karmada would choose for `request`'s workload, or null if none selects it.
[[nodiscard]] const PropagationPolicy* MatchPolicy(std::span<const PropagationPolicy> policies,
                                                   const Request& request);

// Finds the few of many policies that may select a workload, without a look at the others.
class SelectorIndex {
 public:
  // Adds the next policy, whose namespace is empty if it is cluster-wide. No selectors select all.
  void Add(std::string_view namespace_name, std::span<const ResourceSelector> selectors);
  // Ascending positions. If the workload's `labels` are null, they are taken to match.
  [[nodiscard]] std::vector<std::size_t> Candidates(const ObjectRef& workload,
                                                    const Labels* labels) const;

 private:
  std::unordered_map<std::string, std::vector<std::size_t>> positions_;
  std::size_t size_ = 0;
};

// Gives MatchPolicy's answers, in a time that does not grow with the number of policies.
class PolicyIndex {
 public:
  // `policies` must outlive it.
  explicit PolicyIndex(std::span<const PropagationPolicy> policies);

  [[nodiscard]] const PropagationPolicy* Match(const Request& request) const;
  // The policy of that name, if there is one that selects the request.
  [[nodiscard]] const PropagationPolicy* MatchNamed(std::string_view name,
                                                    const Request& request) const;

 private:
  std::span<const PropagationPolicy> policies_;
  SelectorIndex index_;
};

// Gives `request` the policy's name, placement, workload groups and warnings.
void ApplyPolicy(const PropagationPolicy& policy, Request& request);

}  // namespace placement
