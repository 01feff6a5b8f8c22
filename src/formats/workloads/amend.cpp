#include "src/formats/workloads/amend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include <map>
#include "src/formats/text/object.hpp"
#include "src/formats/text/wording.hpp"

namespace placement::io {
namespace {

// A binding does not have its workload's labels, so a policy's label selectors may or may not hold.
class Reach {
 public:
  explicit Reach(std::span<const PropagationPolicy> policies)
      : sure_(WithoutLabelSelectors(policies, true)),
        possible_(WithoutLabelSelectors(policies, false)),
        given_index_(policies) {}

  // As in Karmada, a binding stays with its own policy for as long as that selects it.
  [[nodiscard]] const PropagationPolicy* PolicyFor(const Request& binding) const {
    const bool has_labels = !binding.labels.empty();
    if (const PropagationPolicy* own =
            (has_labels ? given_index_ : possible_index_).MatchNamed(binding.policy, binding))
      return own;
    return (has_labels ? given_index_ : sure_index_).Match(binding);
  }

  [[nodiscard]] bool IsInDoubt(const Request& binding) const {
    return binding.labels.empty() && possible_index_.Match(binding) != nullptr;
  }

 private:
  // A selector by labels is left out if `drops`, and otherwise selects its whole kind.
  static std::vector<PropagationPolicy> WithoutLabelSelectors(
      std::span<const PropagationPolicy> given, bool drops) {
    std::vector<PropagationPolicy> policies(given.begin(), given.end());
    for (PropagationPolicy& policy : policies) {
      std::erase_if(policy.resource_selectors, [&](const ResourceSelector& each) {
        return drops && each.name.empty() && each.label_selector && !each.label_selector->empty();
      });
      for (ResourceSelector& each : policy.resource_selectors) {
        if (!drops) each.label_selector.reset();
      }
    }
    return policies;
  }

  std::vector<PropagationPolicy> sure_, possible_;
  PolicyIndex given_index_, sure_index_{sure_}, possible_index_{possible_};
};

Request UnderPolicy(const PropagationPolicy& policy, const Request& binding) {
  Request request = binding;
  ApplyPolicy(policy, request);
  if (binding.affinity_group.starts_with(policy.affinity_label_key + '='))
    request.affinity_group = binding.affinity_group;
  if (binding.anti_affinity_group.starts_with(policy.anti_affinity_label_key + '='))
    request.anti_affinity_group = binding.anti_affinity_group;
  if (!binding.policy.empty() && binding.policy != policy.name) {
    request.warnings.push_back(fmt::format(
        "Karmada keeps this workload under the policy {} until that policy is deleted or preempted",
        Quote(binding.policy)));
  }
  return request;
}

}  // namespace

void KeepPlacement(const Request& binding, Request& request) {
  request.placement = binding.placement;
  request.policy = binding.policy;
  request.follows = binding.follows;
  request.propagates_dependencies = binding.propagates_dependencies;
  request.affinity_group = binding.affinity_group;
  request.anti_affinity_group = binding.anti_affinity_group;
}

void AmendBindings(const Snapshot& fleet, std::span<const PropagationPolicy> policies,
                   std::span<const Request> changed, LoadedRequests& loaded) {
  if (policies.empty() && changed.empty()) return;
  std::map<const Request*, const Request*> successors;
  for (const Request& each : changed) successors[fleet.FindBinding(each.workload)] = &each;
  std::set<const Request*> given;
  for (const Request& request : loaded.requests) given.insert(fleet.FindBinding(request.workload));
  const Reach reach(policies);
  std::size_t in_doubt = 0;
  for (const Request* binding : fleet.Bindings()) {
    if (given.contains(binding)) continue;
    const auto successor = successors.find(binding);
    if (successor != successors.end()) binding = successor->second;
    if (const PropagationPolicy* policy = reach.PolicyFor(*binding)) {
      loaded.requests.push_back(UnderPolicy(*policy, *binding));
      loaded.origins.push_back(fmt::format("the binding of {}: with policy {}",
                                           Describe(binding->workload), policy->name));
    } else if (successor != successors.end()) {
      loaded.requests.push_back(*binding);
      loaded.origins.push_back("the binding of " + Describe(binding->workload));
    } else if (reach.IsInDoubt(*binding)) {
      ++in_doubt;
    }
  }
  if (in_doubt > 0) {
    loaded.notes.push_back(fmt::format(
        "a policy's labelSelector was not tried on {}, for lack of the workloads' labels; give "
        "their manifests with -f",
        Count(in_doubt, "binding")));
  }
}

}  // namespace placement::io
