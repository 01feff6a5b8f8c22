#include "cache/cluster_data.hpp"
#include "cache/fleet_data.hpp"

#include <algorithm>
#include <unordered_map>

namespace placement::detail {
namespace {

std::shared_ptr<const Topology> MakeTopology(const ClusterData& cluster, SymbolId key) {
  auto topology = std::make_shared<Topology>();
  std::unordered_map<SymbolId, std::uint32_t, MemberHash> ids;
  topology->blocks.resize(cluster.block_count());
  for (std::size_t index = 0; index < cluster.block_count(); ++index) {
    Topology::Block& block = topology->blocks[index];
    cluster.block(index).labels.OrDefault().ForEach(
        key, [&](const LabelEntry& label, const RowMask& rows) {
          const auto [entry, is_new] = ids.try_emplace(label.value, ids.size());
          if (!is_new || rows.count() > 1) topology->one_node_each = false;
          block.labelled |= rows;
          block.domains.push_back({entry->second, rows});
        });
  }
  topology->domain_count = static_cast<std::uint32_t>(ids.size());
  topology->domain_of.assign(cluster.block_count() * kBlockRows, topology->domain_count);
  for (std::size_t index = 0; index < cluster.block_count(); ++index) {
    for (const Topology::Domain& domain : topology->blocks[index].domains) {
      domain.rows.ForEach(
          [&](std::size_t row) { topology->domain_of[SlotAt(index, row)] = domain.id; });
    }
  }
  return topology;
}

std::uint64_t BitOf(std::size_t column) {
  return std::uint64_t{1} << std::min<std::size_t>(column, 63);
}

}  // namespace

std::shared_ptr<const Topology> ClusterData::topology(SymbolId key) const {
  if (topologies_ == nullptr) return MakeTopology(*this, key);
  const std::scoped_lock lock(topologies_->mutex);
  for (const auto& [known, topology] : topologies_->by_key) {
    if (known == key) return topology;
  }
  std::shared_ptr<const Topology> topology = MakeTopology(*this, key);
  // Only a key that some node has is kept: the node keeps its symbol alive, and requests cannot
  // make the list grow without bound.
  if (topology->domain_count > 0) topologies_->by_key.emplace_back(key, topology);
  return topology;
}

bool ClusterData::has_derived(ColumnId column) const {
  return (derived_in_use_ & BitOf(static_cast<std::size_t>(column))) != 0;
}

void ClusterData::NoteDerived(const std::vector<std::int64_t>& values) {
  for (std::size_t column = 0; column < values.size(); ++column) {
    if (values[column] != 0) derived_in_use_ |= BitOf(column);
  }
}

void ClusterData::Count(const NodeBlockData& own, std::size_t row, int sign) {
  if (!own.present.Test(row)) return;
  if (!own.upcoming.Test(row)) counts_.real += sign;
  if (own.unschedulable.Test(row)) counts_.unschedulable += sign;
  if (own.hard_tainted.Test(row)) counts_.hard_tainted += sign;
  if (own.soft_tainted.Test(row)) counts_.soft_tainted += sign;
}

void ClusterData::SetNode(Slot slot, NodeRecord node, bool present) {
  NoteDerived(node.derived);
  has_images_ = has_images_ || !node.images.empty();
  const std::size_t blocks_before = block_count();
  NodeBlockData& own = WriteBlock(slot);
  Count(own, RowOf(slot), -1);
  const bool resized = !ledgers.empty() && present && own.present.Test(RowOf(slot)) &&
                       own.row(RowOf(slot)).node->allocatable != node.allocatable;
  const bool relabelled = own.SetNode(RowOf(slot), std::move(node), present);
  if (relabelled || block_count() != blocks_before) topologies_ = std::make_shared<Topologies>();
  Count(own, RowOf(slot), 1);
  if (relabelled || resized) ledgers.NodeChanged(Access::View(*this), slot);
}

void ClusterData::SetCompanion(Slot slot, Cow<std::vector<std::int64_t>> values) {
  NoteDerived(values.OrDefault());
  WriteBlock(slot).SetCompanion(RowOf(slot), std::move(values));
}

void ClusterData::Occupy(Slot slot, const Resident& resident, const Interner& interner) {
  NoteDerived(resident.pod_class->derived);
  pods_.Add(resident.pod_class, slot);
  WriteBlock(slot).Occupy(RowOf(slot), resident, interner);
  if (!resident.pod_class->claims.empty())
    ledgers.AddPod(Access::View(*this), slot, resident, interner);
}

void ClusterData::RemoveResident(Slot slot, const Cow<Resident>& resident, const Interner& interner,
                                 Ledger::Departure departure) {
  pods_.Remove(*resident->pod_class, slot);
  WriteBlock(slot).RemoveResident(RowOf(slot), resident, interner);
  if (!resident->pod_class->claims.empty())
    ledgers.RemovePod(Access::View(*this), slot, *resident, departure, interner);
}

std::optional<Slot> ClusterData::FindNode(std::string_view node_name) const {
  for (std::size_t index = 0; index < block_count(); ++index) {
    if (const std::optional<std::size_t> found = block(index).Find(node_name))
      return SlotAt(index, *found);
  }
  return std::nullopt;
}

void ClusterData::FreeSlot(Slot slot) {
  WriteBlock(slot).rows.Write().Write(RowOf(slot)) = {};
  free_slots_.Write().push_back(slot);
}

Slot ClusterData::TakeSlot() {
  if (free_slots_.OrDefault().empty()) {
    return block_count() == 0 ? 0
                              : SlotAt(block_count() - 1, block(block_count() - 1).rows->size());
  }
  std::vector<Slot>& free = free_slots_.Write();
  const Slot slot = free.back();
  free.pop_back();
  return slot;
}

}  // namespace placement::detail
