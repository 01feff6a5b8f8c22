#include "cache/room/disruptions.hpp"

#include <algorithm>

namespace placement::detail {

std::vector<const PodDisruptionBudget*> BudgetMatcher::Covering(const Resident& pod) {
  std::vector<const PodDisruptionBudget*> covering;
  const LabelSet& labels = pod.pod_class->labels;
  if (!cluster_.objects.Knows(PodDisruptionBudget::kKind.name) || !pod.is_pod ||
      (labels.all().empty() && !evicts_))
    return covering;

  const auto [entry, is_new] = by_namespace_.try_emplace(pod.pod_class->namespace_name.text());
  auto& [namespace_name, budgets] = *entry;
  if (is_new) {
    for (const auto* each : Objects(cluster_.objects).List<PodDisruptionBudget>(namespace_name))
      budgets.push_back({each, Selector(each->selector, interner_)});
  }
  for (const auto& [budget, selector] : budgets) {
    if ((selector.empty() ? evicts_ && budget->selects_all : selector.Matches(labels)) &&
        std::ranges::count(budget->disrupted_pods, pod.name) == 0) {
      covering.push_back(budget);
    }
  }
  return covering;
}

void Evict(ClusterData& cluster, Slot node, const Cow<Resident>& resident,
           const Interner& interner) {
  cluster.RemoveResident(node, resident, interner);
  for (const PodDisruptionBudget* budget : BudgetMatcher(cluster, interner).Covering(*resident)) {
    if (budget->disruptions_allowed == 0) continue;
    PodDisruptionBudget spent = *budget;
    --spent.disruptions_allowed;
    cluster.objects.Put(std::move(spent));
  }
}

}  // namespace placement::detail
