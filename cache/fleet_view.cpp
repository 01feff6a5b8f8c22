#include "placement/plugin/fleet_view.hpp"

#include <algorithm>
#include <stdexcept>

#include "cache/fleet_data.hpp"

namespace placement {
namespace {

std::vector<Slot> SlotsOf(const std::vector<std::string>& names, const FleetView& fleet) {
  std::vector<Slot> slots;
  for (const std::string& name : names) {
    if (const std::optional<Slot> slot = fleet.Find(name)) slots.push_back(*slot);
  }
  std::ranges::sort(slots);
  return slots;
}

RowMask RowsIn(const std::vector<Slot>& slots, std::size_t block) {
  RowMask rows;
  for (auto slot = std::ranges::lower_bound(slots, SlotAt(block, 0));
       slot != slots.end() && BlockOf(*slot) == block; ++slot) {
    rows.Set(RowOf(*slot));
  }
  return rows;
}

}  // namespace

const ClusterBlock::Flags& ClusterBlock::flags() const { return data_->flags; }
const ResourceColumns& ClusterBlock::resource(SymbolId name) const {
  return data_->resources.Find(name);
}
const LabelIndex& ClusterBlock::labels() const { return data_->labels.OrDefault(); }
const LabelIndex& ClusterBlock::fields() const { return data_->fields.OrDefault(); }
const LabelIndex& ClusterBlock::apis() const { return data_->apis.OrDefault(); }
const MaskIndex<TaintEntry>& ClusterBlock::taints() const { return data_->taints.OrDefault(); }

FleetView::FleetView(const Snapshot& snapshot) : data_(&detail::Access::Data(snapshot)) {}

const Interner& FleetView::interner() const { return *data_->symbols; }
std::size_t FleetView::block_count() const { return data_->clusters.block_count(); }

ClusterBlock FleetView::block(std::size_t index) const {
  return detail::Access::View(data_->clusters.block(index), index);
}

ClusterView FleetView::cluster(Slot slot) const {
  return detail::Access::View(data_->clusters[slot]);
}
std::optional<Slot> FleetView::Find(std::string_view name) const {
  return data_->clusters.Find(name);
}

Objects FleetView::objects() const { return Objects(data_->objects); }

ColumnId FleetView::column(std::string_view name) const {
  const auto& columns = data_->options.OrDefault().columns;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i]->name() == name) return ColumnId{i};
  }
  throw std::logic_error("the cache has no column \"" + std::string(name) +
                         "\"; make it with the engine's cache_options()");
}

void FleetView::ForEachInGroup(const Request& request, Group group,
                               const std::function<void(const Request&)>& visit) const {
  data_->promised.ForEachInGroup(request, group, visit);
  data_->bindings.ForEachInGroup(request, group, [&](const Request& other) {
    if (!data_->promised.Find(other.workload)) visit(other);
  });
}

const Request* FleetView::FindBinding(const ObjectRef& object) const {
  return data_->bindings.Find(object).get();
}

const Request* FleetView::PlacedAs(const Request& request) const {
  if (request.previous.empty()) return nullptr;
  if (request.placed_as != nullptr) return request.placed_as.get();
  const Request* binding = data_->bindings.Find(request.workload).get();
  return binding != nullptr && !binding->previous.empty() ? binding : nullptr;
}

std::shared_ptr<const void> FleetView::MemoizeErased(
    const std::string& key, const std::function<std::shared_ptr<const void>()>& compute) const {
  return data_->clusters.memo().Get(key, compute);
}

std::int64_t FleetView::CountGroupMembers(const Request& request) const {
  if (!request.pod_group) return 0;
  const std::string& group = request.pod_group->name;
  const Symbol space = interner().Intern(
      request.workload.namespace_name.empty() ? "default" : request.workload.namespace_name);
  const Selector labelled(Labels{{std::string(PodGroup::kLabel), group}}, interner());
  std::int64_t count = 0;
  for (const auto& cluster : data_->clusters.by_name()) {
    data_->clusters[cluster.slot].pods().ForEachClass(
        labelled, [&](const PodClass& pods, std::span<const Slot> nodes) {
          if (pods.namespace_name == space && !pods.terminating) count += std::ssize(nodes);
        });
    // A pending pod that has been given a seat does not run yet.
    for (const detail::PendingSeat& seat : data_->clusters[cluster.slot].seats.OrDefault()) {
      const PodClass& pod = *seat.pod->resident->pod_class;
      if (pod.namespace_name == space && labelled.Matches(pod.labels)) --count;
    }
  }
  data_->holds.ForEach([&](const std::string& /*key*/, const Cow<detail::Hold>& hold) {
    if (hold->pod_group != group) return;
    for (const detail::Hold::Share& share : hold->shares) {
      const PodClass& pods = *share.resident->pod_class;
      // Labelled replicas on nodes were counted as pods.
      if (pods.namespace_name == space)
        count += share.count - (labelled.Matches(pods.labels) ? std::ssize(share.nodes) : 0);
    }
  });
  return count;
}

ClusterMatcher::ClusterMatcher(const ClusterAffinity& affinity, const FleetView& fleet)
    : only_named_(!affinity.cluster_names.empty()),
      named_(SlotsOf(affinity.cluster_names, fleet)),
      excluded_(SlotsOf(affinity.exclude, fleet)),
      labels_(affinity.label_selector, fleet.interner()),
      fields_(affinity.field_selector, fleet.interner()) {}

RowMask ClusterMatcher::Select(const ClusterBlock& block, RowMask rows) const {
  if (only_named_) rows &= RowsIn(named_, block.index());
  rows &= ~RowsIn(excluded_, block.index());
  return fields_.Select(block.fields(), labels_.Select(block.labels(), rows));
}

}  // namespace placement
