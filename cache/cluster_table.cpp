#include "cache/cluster_table.hpp"

#include <algorithm>
#include <vector>

#include "cache/columns/reindex.hpp"

namespace placement::detail {
namespace {

constexpr std::int64_t kPodsPerModelNode = 110;

void RecordSummary(const ResourceSummary& summary, const Interner& interner,
                   ClusterRecord& record) {
  record.allocatable = InternAmounts(summary.allocatable, interner);
  for (const auto& [resource, amount] : record.allocatable) {
    const std::string& name = resource.text();
    Quantity free = summary.allocatable.at(name);
    for (const ResourceList* spent : {&summary.allocated, &summary.allocating}) {
      if (const auto found = spent->find(name); found != spent->end()) free = free - found->second;
    }
    record.used.push_back({resource, amount - std::max(free, Quantity{}).AmountOf(name)});
  }
  for (const ResourceGrade& grade : summary.grades) {
    ResourceList node = grade.least;
    node[std::string(kPods)] = Quantity::FromUnits(kPodsPerModelNode);
    record.grades.push_back({InternAmounts(node, interner), grade.count});
  }
}

ClusterRecord MakeClusterRecord(const Cluster& cluster, const Interner& interner) {
  ClusterRecord record{.object = cluster,
                       .labels = LabelSet(cluster.labels, interner),
                       .taints = InternTaints(cluster.taints, interner)};
  const auto add_field = [&](std::string_view key, const std::string& value) {
    if (!value.empty()) record.fields.push_back({interner.Intern(key), interner.Intern(value)});
  };
  add_field("provider", cluster.provider);
  add_field("region", cluster.region);
  for (const std::string& zone : cluster.zones) add_field("zone", zone);
  record.apis.reserve(cluster.apis.size());
  for (const ApiResource& api : cluster.apis) {
    record.apis.push_back({interner.Intern(api.kind), interner.Intern(api.api_version)});
  }
  if (cluster.summary) RecordSummary(*cluster.summary, interner, record);
  return record;
}

}  // namespace

std::optional<Slot> ClusterTable::Find(std::string_view name) const {
  const Slot* slot = slots_.Find(name);
  return slot != nullptr ? std::optional(*slot) : std::nullopt;
}

void ClusterTable::Open(Slot slot, Symbol name) {
  ResetMemo();
  Write(slot).name = std::move(name);
  blocks_.Write(BlockOf(slot)).Write();
}

void ClusterTable::SetCluster(Slot slot, const Cluster& cluster, const Interner& interner) {
  Replace(slot, Cow(MakeClusterRecord(cluster, interner)));
}

void ClusterTable::Close(Slot slot) {
  Replace(slot, {});
  clusters_.Write(slot) = {};
}

void ClusterTable::Replace(Slot slot, Cow<ClusterRecord> next) {
  ClusterData& cluster = Write(slot);
  const ClusterRecord& before = cluster.record.OrDefault();
  const ClusterRecord& after = next.OrDefault();
  const bool listed = static_cast<bool>(next);
  if (listed != static_cast<bool>(cluster.record)) SetListed({cluster.name.text(), slot}, listed);
  ClusterBlockData& own = blocks_.Write(BlockOf(slot)).Write();
  const std::size_t row = RowOf(slot);
  Reindex(own.labels, row, before.labels.all(), after.labels.all(), kLabelEntryOf);
  Reindex(own.fields, row, before.fields, after.fields, kLabelEntryOf);
  Reindex(own.apis, row, before.apis, after.apis, kLabelEntryOf);
  Reindex(own.taints, row, before.taints, after.taints, kTaintEntryOf);
  for (const auto& [name, amount] : before.used) own.resources.Use(name, row, -amount);
  for (const auto& [name, amount] : before.allocatable) own.resources.Provide(name, row, -amount);
  for (const auto& [name, amount] : after.allocatable) own.resources.Provide(name, row, amount);
  for (const auto& [name, amount] : after.used) own.resources.Use(name, row, amount);
  cluster.record = std::move(next);
  RefreshFlags(slot);
}

void ClusterTable::SetListed(const Named& cluster, bool listed) {
  ResetMemo();
  if (!listed) CompleteOrder();
  auto next = std::make_shared<LazyOrder>();
  next->earlier = order_->is_ready ? order_->complete : order_->earlier;
  if (listed) {
    slots_.Write(cluster.name) = cluster.slot;
  } else {
    slots_.Erase(cluster.name);
    next->earlier.Write().Remove(cluster.slot);
  }
  order_ = std::move(next);
}

void ClusterTable::CompleteOrder() const {
  const std::scoped_lock lock(order_->mutex);
  if (order_->is_ready) return;
  std::vector<bool> is_ordered(slot_count());
  for (const Named& each : order_->earlier.OrDefault().by_name) is_ordered[each.slot] = true;
  std::vector<Named> added;
  for (std::size_t index = 0; index < block_count(); ++index) {
    block(index).flags.present.ForEach([&](std::size_t row) {
      const Slot slot = SlotAt(index, row);
      if (!is_ordered[slot]) added.push_back({(*this)[slot].name.text(), slot});
    });
  }
  order_->complete = order_->earlier;
  if (!added.empty()) order_->complete.Write().Add(std::move(added));
  order_->is_ready = true;
}

void ClusterTable::RefreshFlags(Slot slot) {
  const ClusterData& cluster = (*this)[slot];
  const Cluster& object = cluster.record.OrDefault().object;
  const bool present = static_cast<bool>(cluster.record);
  const auto set = [&](RowMask ClusterBlock::Flags::*flag, bool value) {
    if ((block(BlockOf(slot)).flags.*flag).Test(RowOf(slot)) == (present && value)) return;
    (blocks_.Write(BlockOf(slot)).Write().flags.*flag).Set(RowOf(slot), present && value);
  };
  set(&ClusterBlock::Flags::present, true);
  set(&ClusterBlock::Flags::ready, object.ready);
  set(&ClusterBlock::Flags::deleting, object.deleting);
  set(&ClusterBlock::Flags::lists_apis, !object.apis.empty());
  set(&ClusterBlock::Flags::has_summary, object.summary.has_value());
  set(&ClusterBlock::Flags::has_models, object.summary && !object.summary->grades.empty());
  set(&ClusterBlock::Flags::has_nodes, cluster.node_count() > 0);
  set(&ClusterBlock::Flags::has_groups, cluster.has_groups());
  set(&ClusterBlock::Flags::has_warning, !object.warning.empty());
  set(&ClusterBlock::Flags::has_quotas, !cluster.quotas.empty());
  set(&ClusterBlock::Flags::has_objects, !cluster.objects.empty() || !cluster.namespaces.empty());
}

void ClusterTable::Use(Slot slot, const Symbol& resource, std::int64_t amount) {
  blocks_.Write(BlockOf(slot)).Write().resources.Use(resource, RowOf(slot), amount);
}

}  // namespace placement::detail
