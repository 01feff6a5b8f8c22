#include "src/formats/workloads/amend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "src/formats/text/object.hpp"
#include "src/formats/text/wording.hpp"

namespace placement::io {
namespace {

// A binding does not have its workload's labels, so a policy's label selectors may or may not hold.
struct Reach {
  explicit Reach(std::span<const PropagationPolicy> policies)
      : sure(policies.begin(), policies.end()), possible(sure) {
    for (PropagationPolicy& policy : sure) {
      std::erase_if(policy.resource_selectors, [](const ResourceSelector& each) {
        return each.name.empty() && each.label_selector && !each.label_selector->empty();
      });
    }
    for (PropagationPolicy& policy : possible) {
      for (ResourceSelector& each : policy.resource_selectors) each.label_selector.reset();
    }
  }

  std::vector<PropagationPolicy> sure;
  std::vector<PropagationPolicy> possible;
};

// As in Karmada, a binding stays with its own policy for as long as that selects it.
const PropagationPolicy* PolicyFor(std::span<const PropagationPolicy> policies, const Reach& reach,
                                   const Request& binding) {
  const bool has_labels = !binding.labels.empty();
  for (const PropagationPolicy& policy : has_labels ? policies : reach.possible) {
    if (policy.name == binding.policy && MatchPolicy({&policy, 1}, binding) != nullptr)
      return &policy;
  }
  return MatchPolicy(has_labels ? policies : reach.sure, binding);
}

Request UnderPolicy(const PropagationPolicy& policy, const Request& binding) {
  Request request = binding;
  ApplyPolicy(policy, request);
  if (binding.affinity_group.starts_with(policy.affinity_label_key + '='))
    request.affinity_group = binding.affinity_group;
  if (binding.anti_affinity_group.starts_with(policy.anti_affinity_label_key + '='))
    request.anti_affinity_group = binding.anti_affinity_group;
  if (!binding.policy.empty() && binding.policy != policy.name) {
    request.warnings.push_back(
        fmt::format("Karmada keeps it with the policy {} until that is deleted or preempted",
                    Quote(binding.policy)));
  }
  return request;
}

}  // namespace

void KeepPlacement(const Request& binding, Request& request) {
  request.placement = binding.placement;
  request.policy = binding.policy;
  request.follows = binding.follows;
  request.affinity_group = binding.affinity_group;
  request.anti_affinity_group = binding.anti_affinity_group;
}

void AmendBindings(const Snapshot& fleet, std::span<const PropagationPolicy> policies,
                   LoadedRequests& loaded) {
  if (policies.empty()) return;
  std::set<const Request*> given;
  for (const Request& request : loaded.requests) given.insert(fleet.FindBinding(request.workload));
  const Reach reach(policies);
  std::size_t in_doubt = 0;
  for (const Request* binding : fleet.Bindings()) {
    if (given.contains(binding)) continue;
    if (const PropagationPolicy* policy = PolicyFor(policies, reach, *binding)) {
      loaded.requests.push_back(UnderPolicy(*policy, *binding));
      loaded.origins.push_back(fmt::format("the binding of {}: with policy {}",
                                           Describe(binding->workload), policy->name));
    } else if (binding->labels.empty() && MatchPolicy(reach.possible, *binding) != nullptr) {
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
