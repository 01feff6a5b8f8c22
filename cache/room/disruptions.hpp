#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "cache/cluster_data.hpp"
#include "placement/model/fleet.hpp"

namespace placement::detail {

// Finds the PodDisruptionBudgets that cover a pod. It prepares each namespace's selectors once.
// `cluster` must outlive it, and its budgets must not change meanwhile.
class BudgetMatcher {
 public:
  // kube-scheduler's preemption passes over empty selectors and pods without labels. The eviction
  // API, which a drain calls, does not.
  enum class Reader : std::uint8_t { kPreemption, kEviction };

  BudgetMatcher(const ClusterData& cluster, const Interner& interner,
                Reader reader = Reader::kPreemption)
      : cluster_(cluster), interner_(interner), evicts_(reader == Reader::kEviction) {}

  [[nodiscard]] std::vector<const PodDisruptionBudget*> Covering(const Resident& pod);

 private:
  struct Budget {
    const PodDisruptionBudget* object;
    Selector selector;
  };

  const ClusterData& cluster_;
  const Interner& interner_;
  bool evicts_;
  std::map<std::string, std::vector<Budget>> by_namespace_;
};

// Removes the resident from its node, and spends a disruption of each budget that covers it.
void Evict(ClusterData& cluster, Slot node, const Cow<Resident>& resident,
           const Interner& interner);

}  // namespace placement::detail
