#include "src/core/analysis/drains.hpp"

#include <fmt/format.h>

#include "src/core/model/text.hpp"

namespace placement::whatif {

void Drain::Evict(const detail::Resident& pod, bool is_replaced, const std::string& workload) {
  // A pod that is not ready does not count toward a budget, so evicting it spends nothing.
  if (!pod.ready) return;
  const std::vector<const PodDisruptionBudget*> covering = matcher_.Covering(pod);
  for (const PodDisruptionBudget* budget : covering) {
    Spending& own = budgets_[budget->namespace_name + '/' + budget->name];
    own.allowed = budget->disruptions_allowed;
    ++own.evicted;
    if (!is_replaced) ++own.unreplaced;
    own.overlaps = own.overlaps || covering.size() > 1;
    if (!workload.empty()) own.workloads.insert(workload);
  }
}

std::vector<Drain::Block> Drain::Blocks() const {
  std::vector<Block> blocks;
  for (const auto& [name, own] : budgets_) {
    std::string message;
    if (own.overlaps) {
      message =
          "one of its pods is also covered by another PodDisruptionBudget, and the API server "
          "refuses to evict such a pod";
    } else if (own.evicted > own.allowed && own.unreplaced >= own.allowed) {
      message = fmt::format("it allows {}, and {} must go", Counted(own.allowed, "disruption"),
                            Counted(own.evicted, "pod"));
      if (own.allowed > 0) message += fmt::format(", with no node for {}", own.unreplaced);
    } else {
      continue;
    }
    blocks.push_back({{cluster_.name.text(), name, std::move(message)}, own.workloads});
  }
  return blocks;
}

}  // namespace placement::whatif
