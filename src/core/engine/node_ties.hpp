#pragma once

#include <cstdint>
#include <vector>

#include "cache/cluster_data.hpp"

namespace placement {

// One of the ways in which kube-scheduler may choose among a cluster's nodes with equal scores,
// which it does at random. It depends only on the seed and the nodes' names.
class NodeTies {
 public:
  NodeTies(const detail::ClusterData& cluster, std::uint32_t seed);

  [[nodiscard]] const detail::NameOrder& Within(std::size_t block) const { return blocks_[block]; }
  [[nodiscard]] bool Prefers(Slot a, Slot b) const { return ranks_[a] < ranks_[b]; }

 private:
  std::vector<detail::NameOrder> blocks_;
  std::vector<std::uint32_t> ranks_;  // By slot.
};

}  // namespace placement
