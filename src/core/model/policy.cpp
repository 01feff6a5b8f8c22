#include "src/core/model/policy.hpp"

#include <algorithm>
#include <tuple>

namespace placement {
namespace {

std::string GroupOf(const std::string& key, const Labels& labels) {
  const auto found = labels.find(key);
  return key.empty() || found == labels.end() ? "" : key + "=" + found->second;
}

}  // namespace

int MatchRank(const ResourceSelector& selector, const ObjectRef& workload, const Labels* labels) {
  if (selector.api_version != workload.api_version || selector.kind != workload.kind) return 0;
  if (!selector.namespace_name.empty() && selector.namespace_name != workload.namespace_name) {
    return 0;
  }
  if (!selector.name.empty()) return selector.name == workload.name ? 3 : 0;
  if (!selector.label_selector) return 1;
  return labels == nullptr || selector.label_selector->Matches(*labels) ? 2 : 0;
}

const PropagationPolicy* MatchPolicy(std::span<const PropagationPolicy> policies,
                                     const Request& request) {
  const PropagationPolicy* best = nullptr;
  std::tuple<bool, std::int32_t, int> best_claim;
  for (const PropagationPolicy& policy : policies) {
    const bool namespaced = !policy.namespace_name.empty();
    if (namespaced && policy.namespace_name != request.workload.namespace_name) continue;
    int rank = 0;
    for (const ResourceSelector& selector : policy.resource_selectors) {
      rank = std::max(rank, MatchRank(selector, request.workload, &request.labels));
    }
    if (rank == 0) continue;
    const std::tuple claim(namespaced, policy.priority, rank);
    if (best == nullptr || claim > best_claim ||
        (claim == best_claim && policy.name < best->name)) {
      best = &policy;
      best_claim = claim;
    }
  }
  return best;
}

void ApplyPolicy(const PropagationPolicy& policy, Request& request) {
  request.policy = policy.name;
  request.lacks_policy = false;
  request.follows = false;
  request.placement = policy.placement;
  request.affinity_group = GroupOf(policy.affinity_label_key, request.labels);
  request.anti_affinity_group = GroupOf(policy.anti_affinity_label_key, request.labels);
  request.warnings.insert(request.warnings.end(), policy.warnings.begin(), policy.warnings.end());
}

}  // namespace placement
