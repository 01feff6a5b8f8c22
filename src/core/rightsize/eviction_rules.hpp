#pragma once

#include <string>

#include "cache/room/disruptions.hpp"
#include "src/core/engine/pod_sets.hpp"

// Which pods and nodes a plan must leave alone. Each function gives the reason, or nothing.
namespace placement::rightsize {

[[nodiscard]] std::string BarToRemoving(const detail::NodeRecord& node);

// For a pod that runs. `budgets` must read them as the eviction API does.
[[nodiscard]] std::string BarToEvicting(const detail::Resident& pod,
                                        detail::BudgetMatcher& budgets);

// For the pod that would replace one, as its cluster's admission leaves it.
[[nodiscard]] std::string BarToReplacing(const PodSets::Variant& replacement);

}  // namespace placement::rightsize
