#include "common/row_cache.hpp"

#include <atomic>

namespace placement {

std::uint64_t RowStamps::Next() {
  static std::atomic<std::uint64_t> last = 0;
  return last.fetch_add(1, std::memory_order_relaxed) + 1;
}

void RowStamps::Touch(Slot node) {
  Block& own = blocks_.Write(BlockOf(node)).Write();
  revision_ = own.latest = own.rows[RowOf(node)] = Next();
}

void RowStamps::NodeChanged(const ClusterView& cluster, Slot node) {
  Touch(node);
  if (!cluster.block(BlockOf(node)).upcoming().Test(RowOf(node))) TouchShared();
}

}  // namespace placement
