#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "cache/room/disruptions.hpp"
#include "placement/whatif.hpp"

namespace placement::whatif {

// Follows `kubectl drain` through one cluster's PodDisruptionBudgets. A drain evicts as many pods
// as a budget allows, and then waits for their replacements. So it sticks if the budget allows
// none, or if that many find no node and more must go.
class Drain {
 public:
  struct Block {
    BlockedDrain drain;
    std::set<std::string> workloads;
  };

  // `cluster` must outlive it.
  Drain(const detail::ClusterData& cluster, const Interner& interner)
      : cluster_(cluster), matcher_(cluster, interner, detail::BudgetMatcher::Reader::kEviction) {}

  // `workload` is any key that tells the pod's workload, or empty.
  void Evict(const detail::Resident& pod, bool is_replaced, const std::string& workload);
  // In the order of the budgets' namespaces and names.
  [[nodiscard]] std::vector<Block> Blocks() const;

 private:
  struct Spending {
    std::int32_t allowed = 0;
    std::int32_t evicted = 0;
    std::int32_t unreplaced = 0;
    bool overlaps = false;  // Some pod has a second budget.
    std::set<std::string> workloads;
  };

  const detail::ClusterData& cluster_;
  detail::BudgetMatcher matcher_;
  std::map<std::string, Spending> budgets_;  // By "NAMESPACE/NAME".
};

}  // namespace placement::whatif
