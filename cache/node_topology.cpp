#include "cache/node_topology.hpp"

#include <algorithm>
#include <set>
#include <variant>

namespace placement::detail {
namespace {

const std::string* ClusterThatMayMove(const Change& change) {
  if (const auto* node = std::get_if<Node>(&change)) return &node->cluster;
  if (const auto* cluster = std::get_if<Cluster>(&change))
    return cluster->implied ? &cluster->name : nullptr;
  const auto* deletion = std::get_if<Deletion>(&change);
  return deletion != nullptr && deletion->kind == ObjectKind::kNode ? &deletion->cluster : nullptr;
}

void Locate(FleetData& fleet, Slot slot) {
  const ClusterData& data = fleet.clusters[slot];
  const auto count_by = [&](std::string_view label) {
    return CountNodesBy(data, TopologyKeyIn(data, label, *fleet.symbols));
  };
  Cluster located = data.record->object;
  const auto regions = count_by(kRegionLabel);
  const auto most = std::ranges::max_element(regions, {}, [](const auto& it) { return it.second; });
  located.region = most != regions.end() ? most->first : "";
  located.zones.clear();
  for (const auto& entry : count_by(kZoneLabel)) located.zones.push_back(entry.first);
  if (located.region != data.record->object.region || located.zones != data.record->object.zones)
    fleet.clusters.SetCluster(slot, located, *fleet.symbols);
}

}  // namespace

Symbol TopologyKeyIn(const ClusterData& cluster, std::string_view label, const Interner& interner) {
  Symbol key = interner.Intern(label);
  for (std::size_t index = 0; index < cluster.block_count(); ++index) {
    if (!cluster.block(index).labels.OrDefault().RowsWithKey(key).empty()) return key;
  }
  return interner.Intern(
      std::string("failure-domain.beta.kubernetes.io").append(label.substr(label.find('/'))));
}

std::map<std::string, std::size_t> CountNodesBy(const ClusterData& cluster, SymbolId key) {
  std::map<std::string, std::size_t> counts;
  for (std::size_t index = 0; index < cluster.block_count(); ++index) {
    const NodeBlockData& block = cluster.block(index);
    block.labels.OrDefault().ForEach(key, [&](const LabelEntry& label, const RowMask& rows) {
      if (const RowMask real = rows & ~block.upcoming; !real.empty())
        counts[label.value.text()] += real.count();
    });
  }
  return counts;
}

void LocateImpliedClusters(FleetData& fleet, std::span<const Change> changes) {
  std::set<std::string_view> names;
  for (const Change& change : changes) {
    if (const std::string* name = ClusterThatMayMove(change)) names.insert(*name);
  }
  for (const std::string_view name : names) {
    const std::optional<Slot> slot = fleet.clusters.Find(name);
    if (slot && fleet.clusters[*slot].record->object.implied) Locate(fleet, *slot);
  }
}

}  // namespace placement::detail
