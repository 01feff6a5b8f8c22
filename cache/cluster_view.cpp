#include "placement/plugin/cluster_view.hpp"

#include "cache/fleet_data.hpp"
#include "cache/room/node_groups.hpp"
#include "cache/room/pending_pods.hpp"

namespace placement {

const RowMask& NodeBlock::present() const { return data_->present; }
const RowMask& NodeBlock::unschedulable() const { return data_->unschedulable; }
const RowMask& NodeBlock::upcoming() const { return data_->upcoming; }
const RowMask& NodeBlock::hard_tainted() const { return data_->hard_tainted; }
const RowMask& NodeBlock::soft_tainted() const { return data_->soft_tainted; }
const ResourceColumns& NodeBlock::resource(SymbolId name) const {
  return data_->resources.Find(name);
}

std::optional<Column> NodeBlock::derived(ColumnId column) const {
  const auto index = static_cast<std::size_t>(column);
  if (index >= data_->derived.size() || !data_->derived[index].stored()) return std::nullopt;
  return data_->derived[index].view();
}

const LabelIndex& NodeBlock::labels() const { return data_->labels.OrDefault(); }
const MaskIndex<TaintEntry>& NodeBlock::taints() const { return data_->taints.OrDefault(); }
const MaskIndex<ImageEntry>& NodeBlock::images() const { return data_->images.OrDefault(); }
const MaskIndex<PortEntry>& NodeBlock::ports() const { return data_->ports.OrDefault(); }

RowMask NodeBlock::Named(std::string_view name) const {
  const std::optional<std::size_t> row = data_->Find(name);
  return row ? RowMask::Of(*row) : RowMask();
}

const std::string& NodeBlock::name(std::size_t row) const { return data_->name(row); }
const LabelSet& NodeBlock::labels_of(std::size_t row) const { return data_->row(row).node->labels; }

std::span<const LabelSet::Label> ClusterView::labels() const { return data_->record->labels.all(); }
std::span<const LabelSet::Label> ClusterView::fields() const { return data_->record->fields; }
std::size_t ClusterView::block_count() const { return data_->block_count(); }

NodeBlock ClusterView::block(std::size_t index) const {
  return detail::Access::View(data_->block(index), index);
}

std::optional<Slot> ClusterView::FindNode(std::string_view name) const {
  return data_->FindNode(name);
}

std::optional<Slot> ClusterView::FindLike(
    Slot upcoming, const std::function<bool(const std::string& name)>& test) const {
  return detail::FindLike(*data_, upcoming, test);
}

bool ClusterView::HasPendingPod(std::string_view namespace_name, std::string_view name) const {
  return data_->pending.Find(detail::PendingKey(namespace_name, name)) != nullptr;
}

const Ledger* ClusterView::FindLedger(const std::type_info& type) const {
  return data_->ledgers.Find(type);
}

bool ClusterView::has_unschedulable() const { return data_->counts().unschedulable > 0; }
bool ClusterView::has_hard_tainted() const { return data_->counts().hard_tainted > 0; }
bool ClusterView::has_soft_tainted() const { return data_->counts().soft_tainted > 0; }
bool ClusterView::may_have_images() const { return data_->has_images(); }
bool ClusterView::may_have_derived(ColumnId column) const { return data_->has_derived(column); }

std::shared_ptr<const Topology> ClusterView::topology(SymbolId key) const {
  return data_->topology(key);
}

void ClusterView::ForEachPodClass(const Selector& selector, const PodVisitor& visit) const {
  data_->pods().ForEachClass(selector, visit);
}

void ClusterView::ForEachTermMatching(const LabelSet& labels, const TermVisitor& visit) const {
  data_->pods().ForEachTerm(labels, visit);
}

bool ClusterView::has_pod_terms() const { return data_->pods().has_terms(); }

const LabelSet* ClusterView::namespace_labels(SymbolId name) const {
  const auto* found = data_->namespaces.Find(name);
  return found != nullptr ? &(*found)->labels : nullptr;
}

std::vector<QuotaView> ClusterView::quotas(std::string_view namespace_name) const {
  std::vector<QuotaView> views;
  if (const auto* found = data_->quotas.Find(std::string(namespace_name))) {
    for (const auto& quota : *found) views.push_back({&quota->object, &quota->used});
  }
  return views;
}

std::optional<double> ClusterView::HourlyPriceOf(std::span<const Replica> replicas) const {
  if (replicas.empty()) return std::nullopt;
  double total = 0;
  for (const Replica& replica : replicas) {
    const std::optional<double> each = detail::HourlyPriceOf(*data_, replica);
    if (!each) return std::nullopt;
    total += *each * replica.count;
  }
  return total;
}

std::span<const GradeNodes> ClusterView::grades() const {
  return data_->model_use ? data_->model_use->grades : data_->record->grades;
}

}  // namespace placement
