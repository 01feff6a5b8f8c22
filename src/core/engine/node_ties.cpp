#include "src/core/engine/node_ties.hpp"

#include <algorithm>
#include <string>
#include <string_view>
#include <tuple>

#include "src/core/model/stable_hash.hpp"

namespace placement {

NodeTies::NodeTies(const detail::ClusterData& cluster, std::uint32_t seed)
    : blocks_(cluster.block_count()), ranks_(cluster.block_count() * kBlockRows) {
  // It follows the name, so that the hash mixes the name's last characters too.
  const std::string salt = std::to_string(seed) + "/tie";
  std::vector<std::tuple<std::uint32_t, std::string_view, Slot>> nodes;
  for (std::size_t block = 0; block < blocks_.size(); ++block) {
    cluster.block(block).present.ForEach([&](std::size_t row) {
      const std::string& name = cluster.block(block).name(row);
      nodes.emplace_back(StableHash(salt, StableHash(name)), name, SlotAt(block, row));
    });
  }
  std::ranges::sort(nodes);
  std::vector<std::uint8_t> taken(blocks_.size());
  for (std::uint32_t rank = 0; rank < nodes.size(); ++rank) {
    const Slot node = std::get<2>(nodes[rank]);
    const std::uint8_t within = taken[BlockOf(node)]++;
    blocks_[BlockOf(node)].rank_of[RowOf(node)] = within;
    blocks_[BlockOf(node)].row_at[within] = static_cast<std::uint8_t>(RowOf(node));
    ranks_[node] = rank;
  }
}

}  // namespace placement
