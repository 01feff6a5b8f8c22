#pragma once

#include <cstddef>

#include "cache/cluster_table.hpp"

// Blocks lie all over the heap, so the processor cannot guess what a scan for room reads next.
// These tell it. Each step follows only pointers that an earlier call has fetched.
namespace placement::detail {

// For a scan that has come to this block.
void ReadAheadOfBlock(const ClusterData& cluster, std::size_t block, const Interner& interner);
// For a scan of most clusters, in slot order, that has come to this one.
void ReadAheadOfCluster(const ClusterTable& clusters, Slot slot, const Interner& interner);

}  // namespace placement::detail
