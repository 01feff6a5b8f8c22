#include "cache/columns/node_block.hpp"

#include <algorithm>

#include "cache/columns/reindex.hpp"
#include "placement/plugin/derived_column.hpp"

namespace placement::detail {
namespace {

PortEntry EntryOf(const HostPort& port) { return {port.port, port.protocol, port.address}; }

}  // namespace

std::vector<TaintRecord> InternTaints(const std::vector<Taint>& taints, const Interner& interner) {
  std::vector<TaintRecord> records;
  records.reserve(taints.size());
  for (const Taint& taint : taints) {
    records.push_back({interner.Intern(taint.key), interner.Intern(taint.value), taint.effect});
  }
  return records;
}

NodeRecord MakeNodeRecord(const Node& node, const Interner& interner, const CacheOptions& options) {
  NodeRecord record{.name = interner.Intern(node.name),
                    .unschedulable = node.unschedulable,
                    .labels = LabelSet(node.labels, interner),
                    .taints = InternTaints(node.taints, interner),
                    .allocatable = InternAmounts(node.allocatable, interner),
                    .derived = DerivedValues(
                        options, [&](const DerivedColumn& each) { return each.OfNode(node); })};
  const auto capacity = [&](std::string_view resource) -> std::int64_t {
    for (const ResourceList* list : {&node.capacity, &node.allocatable}) {
      if (const auto found = list->find(resource); found != list->end())
        return found->second.AmountOf(resource);
    }
    return 0;
  };
  for (const std::string_view key :
       {"cluster-autoscaler.kubernetes.io/scale-down-disabled", "karpenter.sh/do-not-disrupt"}) {
    const auto found = node.annotations.find(key);
    if (found != node.annotations.end() && found->second == "true") record.marked_to_stay = true;
  }
  record.cpu_capacity = capacity(kCpu);
  record.memory_capacity = capacity(kMemory);
  record.images.reserve(node.images.size());
  for (const NodeImage& image : node.images) {
    const Symbol name = interner.Intern(image.name);
    if (std::ranges::none_of(record.images, [&](const auto& seen) { return seen.name == name; })) {
      record.images.push_back({name, image.size_bytes});
    }
  }
  return record;
}

std::size_t NodeBlockData::RankOf(std::string_view node_name) const {
  const std::span sorted(order.OrDefault().row_at.data(), present.count());
  return static_cast<std::size_t>(
      std::ranges::partition_point(sorted, [&](std::size_t row) { return name(row) < node_name; }) -
      sorted.begin());
}

std::optional<std::size_t> NodeBlockData::Find(std::string_view node_name) const {
  const std::size_t rank = RankOf(node_name);
  if (rank == present.count() || name(order->row_at[rank]) != node_name) return std::nullopt;
  return order->row_at[rank];
}

void NodeBlockData::SetPresent(std::size_t row, SymbolId node_name, bool is_present) {
  const std::size_t rank = is_present ? RankOf(node_name.text()) : order->rank_of[row];
  NameOrder& own = order.Write();
  own.name_of[row] = node_name;
  const std::span tail = std::span(own.row_at).subspan(rank);
  if (is_present) {
    std::shift_right(tail.begin(), tail.end(), 1);
    tail.front() = static_cast<std::uint8_t>(row);
  } else {
    std::shift_left(tail.begin(), tail.end(), 1);
  }
  present.Set(row, is_present);
  for (std::size_t i = rank, count = present.count(); i < count; ++i) {
    own.rank_of[own.row_at[i]] = static_cast<std::uint8_t>(i);
  }
}

bool NodeBlockData::SetNode(std::size_t row, NodeRecord next, bool is_present) {
  const bool comes_or_goes = present.Test(row) != is_present;
  if (comes_or_goes) SetPresent(row, next.name, is_present);
  unschedulable.Set(row, next.unschedulable);
  upcoming.Set(row, next.upcoming);
  const auto soft =
      std::ranges::count(next.taints, TaintEffect::kPreferNoSchedule, &TaintRecord::effect);
  soft_tainted.Set(row, soft > 0);
  hard_tainted.Set(row, soft < std::ssize(next.taints));

  NodeRow& own = WriteRow(row);
  const NodeRecord& before = own.node.OrDefault();
  const bool relabelled =
      Reindex(labels, row, before.labels.all(), next.labels.all(), kLabelEntryOf);
  Reindex(taints, row, before.taints, next.taints, kTaintEntryOf);
  Reindex(images, row, before.images, next.images, [](const NodeRecord::Image& image) {
    return ImageEntry{image.name, image.size_bytes};
  });
  // Only the columns whose value changes are copied.
  for (const PodClass::Amount& old : before.allocatable) {
    if (std::ranges::count(next.allocatable, old) == 0)
      resources.Provide(old.resource, row, -old.amount);
  }
  for (const PodClass::Amount& now : next.allocatable) {
    if (std::ranges::count(before.allocatable, now) == 0)
      resources.Provide(now.resource, row, now.amount);
  }
  if (before.derived != next.derived) {
    AddDerived(row, before.derived, -1);
    AddDerived(row, next.derived, 1);
  }
  own.node = Cow(std::move(next));
  return comes_or_goes || relabelled;
}

void NodeBlockData::SetCompanion(std::size_t row, Cow<std::vector<std::int64_t>> values) {
  NodeRow& own = WriteRow(row);
  AddDerived(row, own.companion.OrDefault(), -1);
  AddDerived(row, values.OrDefault(), 1);
  own.companion = std::move(values);
}

void NodeBlockData::Occupy(std::size_t row, const Resident& resident, const Interner& interner) {
  Charge(row, resident, 1, interner);
  for (const HostPort& port : resident.pod_class->ports)
    ports.Write().Set(EntryOf(port), row, true);
}

void NodeBlockData::List(std::size_t row, Cow<Resident> resident) {
  WriteRow(row).residents.push_back(std::move(resident));
}

void NodeBlockData::Relist(std::size_t row, const Cow<Resident>& old, Cow<Resident> like) {
  *std::ranges::find(WriteRow(row).residents, old.get(), &Cow<Resident>::get) = std::move(like);
}

void NodeBlockData::RemoveResident(std::size_t row, const Cow<Resident>& resident,
                                   const Interner& interner) {
  std::vector<Cow<Resident>>& residents = WriteRow(row).residents;
  std::swap(*std::find_if(residents.rbegin(), residents.rend(),
                          [&](const Cow<Resident>& each) { return each.get() == resident.get(); }),
            residents.back());
  residents.pop_back();
  Charge(row, *resident, -1, interner);
  for (const HostPort& port : resident->pod_class->ports) {
    const bool still_claimed = std::ranges::any_of(residents, [&](const Cow<Resident>& other) {
      return std::ranges::count(other->pod_class->ports, port) > 0;
    });
    ports.Write().Set(EntryOf(port), row, still_claimed);
  }
}

void NodeBlockData::Charge(std::size_t row, const Resident& resident, int sign,
                           const Interner& interner) {
  const PodClass& pod_class = *resident.pod_class;
  resources.Use(interner.pods(), row, sign);
  resources.Use(interner.cpu(), row, sign * resident.cpu, sign * pod_class.cpu_padding);
  resources.Use(interner.memory(), row, sign * resident.memory, sign * pod_class.memory_padding);
  for (const PodClass::Amount& request : pod_class.other_requests) {
    resources.Use(request.resource, row, sign * request.amount);
  }
  AddDerived(row, pod_class.derived, sign);
}

void NodeBlockData::AddDerived(std::size_t row, const std::vector<std::int64_t>& values, int sign) {
  if (derived.size() < values.size()) derived.resize(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) derived[i].AddWrapping(row, values[i], sign);
}

}  // namespace placement::detail
