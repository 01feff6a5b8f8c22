#include "src/core/rightsize/eviction_rules.hpp"

#include <fmt/format.h>

#include "cache/room/node_template.hpp"

namespace placement::rightsize {

std::string BarToRemoving(const detail::NodeRecord& node) {
  if (node.marked_to_stay) return "an annotation on the node keeps it";
  return detail::IsControlPlane(node) ? "it runs the control plane" : "";
}

// Evictions wait for each other's replacements, so a budget that allows one allows all.
std::string BarToEvicting(const detail::Resident& pod, detail::BudgetMatcher& budgets) {
  const PodClass& own = *pod.pod_class;
  if (!own.controller) return "it has no owner";
  if (own.eviction_bar == EvictionBar::kMarked) return "it has an annotation that forbids eviction";
  if (own.eviction_bar == EvictionBar::kLocalData) return "it has local data";
  if (detail::IsPerNode(pod)) return "";
  const std::vector<const PodDisruptionBudget*> covering = budgets.Covering(pod);
  if (covering.size() > 1) return "it has two PodDisruptionBudgets, so it cannot be evicted";
  if (covering.empty() || covering.front()->disruptions_allowed > 0) return "";
  return fmt::format("the PodDisruptionBudget {} allows no disruption", covering.front()->name);
}

std::string BarToReplacing(const PodSets::Variant& replacement) {
  if (const Limit& refusal = replacement.refusal; !refusal.cause.empty())
    return fmt::format("its replacement would be refused ({}: {})", refusal.cause, refusal.detail);
  for (const auto* checks :
       {&replacement.unchecked, &replacement.replicas.front().pod->spec.missing_facts}) {
    for (const Unchecked& each : *checks) {
      // A pod that runs has what these classes gave it.
      if (each.what != "PriorityClass" && each.what != "RuntimeClass")
        return "its move cannot be checked: " + each.message;
    }
  }
  return "";
}

}  // namespace placement::rightsize
