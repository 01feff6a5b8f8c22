#include "cache/read_ahead.hpp"

namespace placement::detail {
namespace {

// GCC takes a function that only fetches for one that does nothing, and drops calls to it.
[[gnu::always_inline]] inline void Fetch(const void* first, const void* end) {
  constexpr std::ptrdiff_t kLineBytes = 64;
  const auto* bytes = static_cast<const char*>(first);
  for (std::ptrdiff_t at = 0; at < static_cast<const char*>(end) - bytes; at += kLineBytes)
    __builtin_prefetch(bytes + at);
}

[[gnu::always_inline]] inline void FetchHead(const NodeBlockData& block) {
  Fetch(&block, &block.soft_tainted);
}

[[gnu::always_inline]] inline void FetchColumns(const NodeBlockData& block,
                                                const Interner& interner) {
  const std::size_t rows = InFirstHalf(block.present) ? kBlockRows / 2 : kBlockRows;
  for (const SymbolId resource : {SymbolId(interner.cpu()), SymbolId(interner.memory())}) {
    const float* free = block.resources.Find(resource).rough.free.data();
    Fetch(free, free + rows);
  }
  __builtin_prefetch(block.labels.get());
  __builtin_prefetch(block.taints.get());
}

}  // namespace

void ReadAheadOfBlock(const ClusterData& cluster, std::size_t block, const Interner& interner) {
  if (block + 2 < cluster.block_count()) FetchHead(cluster.block(block + 2));
  if (block + 1 < cluster.block_count()) FetchColumns(cluster.block(block + 1), interner);
}

void ReadAheadOfCluster(const ClusterTable& clusters, Slot slot, const Interner& interner) {
  const auto ahead = [&](Slot steps) -> const ClusterData* {
    const Slot next = slot + steps;
    return next < clusters.slot_count() && clusters.is_open(next) ? &clusters[next] : nullptr;
  };
  if (const ClusterData* cluster = ahead(4)) Fetch(cluster, cluster + 1);
  if (const ClusterData* cluster = ahead(3)) __builtin_prefetch(cluster->block_list());
  if (const ClusterData* cluster = ahead(2)) {
    for (std::size_t block = 0; block < std::min<std::size_t>(cluster->block_count(), 2); ++block)
      FetchHead(cluster->block(block));
  }
  if (const ClusterData* cluster = ahead(1); cluster != nullptr && cluster->block_count() > 0)
    FetchColumns(cluster->block(0), interner);
}

}  // namespace placement::detail
