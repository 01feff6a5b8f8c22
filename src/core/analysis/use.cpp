#include "src/core/analysis/use.hpp"

#include "cache/fleet_data.hpp"
#include "cache/room/pending_pods.hpp"

namespace placement {
namespace {

using detail::Access;

void AddUse(const detail::ResourceTable& table, const RowMask& rows, ClusterUse& use) {
  table.ForEachResource([&](SymbolId resource) {
    const ResourceColumns& columns = table.Find(resource);
    const auto sum_of = [&](Column column) {
      // In halves, so that no sum overflows.
      std::int64_t high = 0;
      std::int64_t low = 0;
      rows.ForEach([&](std::size_t row) {
        high += column[row] >> 30U;
        low += column[row] & 0x3FFFFFFF;
      });
      return Quantity::Of(resource.text(), high) * (1 << 30) + Quantity::Of(resource.text(), low);
    };
    const Quantity allocatable = sum_of(columns.allocatable);
    const Quantity free = sum_of(columns.free);
    if (allocatable == Quantity()) return;
    use.allocatable[resource.text()] += allocatable;
    use.used[resource.text()] += allocatable - free;
  });
}

ClusterUse UseOf(const detail::FleetData& fleet, Slot slot) {
  // Pending pods use nothing yet, wherever the engine expects them to go.
  detail::ClusterData cluster = fleet.clusters[slot];
  detail::RemoveSeats(cluster, *fleet.symbols);
  ClusterUse use{.name = cluster.name.text()};
  if (cluster.node_count() == 0) {
    RowMask own;
    own.Set(RowOf(slot));
    AddUse(fleet.clusters.block(BlockOf(slot)).resources, own, use);
    if (!use.allocatable.empty()) return use;
  }
  for (std::size_t index = 0; index < cluster.block_count(); ++index)
    AddUse(cluster.block(index).resources, cluster.block(index).present, use);
  return use;
}

}  // namespace

std::vector<ClusterUse> MeasureUse(const Snapshot& snapshot) {
  const detail::FleetData& fleet = Access::Data(snapshot);
  std::vector<ClusterUse> all;
  for (const auto& cluster : fleet.clusters.by_name()) all.push_back(UseOf(fleet, cluster.slot));
  return all;
}

std::vector<ClusterUse> whatif::ChangedUse(const Snapshot& before, const Snapshot& after) {
  const detail::FleetData& was = Access::Data(before);
  const detail::FleetData& is = Access::Data(after);
  std::vector<ClusterUse> changed;
  for (const auto& [name, slot] : is.clusters.by_name()) {
    if (&was.clusters[slot] != &is.clusters[slot]) changed.push_back(UseOf(is, slot));
  }
  return changed;
}

}  // namespace placement
