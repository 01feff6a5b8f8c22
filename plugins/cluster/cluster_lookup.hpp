#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "placement/plugin/cluster_plugin.hpp"

namespace placement {

// Finds those of a list of clusters that an affinity matches.
class ClusterLookup {
 public:
  ClusterLookup(const FleetView& fleet, std::span<Candidate* const> clusters)
      : fleet_(fleet), rows_(fleet.block_count()) {
    positions_.reserve(clusters.size());
    for (std::size_t i = 0; i < clusters.size(); ++i) {
      const Slot slot = clusters[i]->slot;
      rows_[BlockOf(slot)].Set(RowOf(slot));
      positions_.emplace_back(slot, i);
    }
    if (!std::ranges::is_sorted(positions_)) std::ranges::sort(positions_);
  }

  // Calls visit(position in the list).
  template <typename Visit>
  void ForEachMatch(const ClusterAffinity& affinity, const Visit& visit) const {
    const ClusterMatcher matcher(affinity, fleet_);
    for (std::size_t block = 0; block < rows_.size(); ++block) {
      if (rows_[block].empty()) continue;
      matcher.Select(fleet_.block(block), rows_[block]).ForEach([&](std::size_t row) {
        visit(std::ranges::lower_bound(positions_, std::pair(SlotAt(block, row), std::size_t{0}))
                  ->second);
      });
    }
  }

 private:
  const FleetView& fleet_;
  std::vector<RowMask> rows_;
  std::vector<std::pair<Slot, std::size_t>> positions_;
};

}  // namespace placement
