#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "src/core/framework/parallelizer.hpp"
#include "src/core/rightsize/rehearser.hpp"

namespace placement::rightsize {

// One cluster, as the steps that concern the whole fleet see it.
struct Site {
  Site(const Terms& terms, const Snapshot& fleet, Slot cluster)
      : inventory(terms, fleet, cluster), origin(inventory) {}

  // One with the whole budget.
  [[nodiscard]] Rehearser NewRehearser() const { return {inventory, budget}; }

  const Inventory inventory;
  const Layout origin;
  std::int64_t budget = 0;
};

using Layouts = std::vector<Layout>;  // One for each site.

[[nodiscard]] inline double CostOf(const Layouts& layouts) {
  double cost = 0;
  for (const Layout& each : layouts) cost += each.cost();
  return cost;
}

[[nodiscard]] inline std::int64_t MovesOf(const Layouts& layouts) {
  std::int64_t moves = 0;
  for (const Layout& each : layouts) moves += std::ssize(each.moved());
  return moves;
}

struct Sites {
  // Calls work(i) for each, side by side.
  void ForEach(const auto& work) const { parallelizer.For(all.size(), work); }

  const Parallelizer& parallelizer;
  std::vector<std::unique_ptr<Site>> all;  // In name order.
};

}  // namespace placement::rightsize
