#include "cache/room/node_groups.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include "cache/room/node_template.hpp"
#include "placement/plugin/admission.hpp"

namespace placement::detail {
namespace {

using Groups = std::vector<Cow<GroupState>>;

bool IsReserved(const Cow<Resident>& resident) {
  return !resident->is_pod && !resident->name.empty();
}

bool IsIdle(const ClusterData& cluster, Slot node) {
  // What-if moves real pods to planned nodes. A pending pod is only expected there.
  const auto needs_node = [&](const Cow<Resident>& resident) {
    const auto is_its = [&](const PendingSeat& seat) {
      return seat.pod->resident.get() == resident.get();
    };
    return resident->is_pod ? std::ranges::none_of(cluster.seats.OrDefault(), is_its)
                            : IsReserved(resident);
  };
  return std::ranges::none_of(cluster.row(node).residents, needs_node);
}

std::int64_t AmountOf(const Amounts& amounts, std::string_view resource) {
  for (const auto& [name, amount] : amounts) {
    if (name.text() == resource) return amount;
  }
  return 0;
}

// The pods that a new node starts with, as the cluster's LimitRanges and RuntimeClasses leave them.
// One that those refuse never exists.
std::vector<Cow<Resident>> AdmitDaemons(const NodeTemplate& fresh, const ClusterData& cluster,
                                        const Interner& interner, const CacheOptions& options) {
  const Objects objects(cluster.objects);
  std::vector<Cow<Resident>> daemons;
  for (PodTemplate pod : fresh.pods) {
    if (pod.namespace_name.empty()) pod.namespace_name = "kube-system";
    Limit refusal = ApplyLimitRanges(objects.List<LimitRange>(pod.namespace_name), pod.spec);
    const std::string& runtime = pod.spec.runtime_class_name;
    if (refusal.cause.empty() && !runtime.empty() && objects.Knows(RuntimeClass::kKind))
      refusal = ApplyRuntimeClass(objects.Find<RuntimeClass>("", runtime), pod.spec);
    if (refusal.cause.empty())
      daemons.push_back(ResidentOf(MakeReplica(pod, pod.namespace_name, interner, options)));
  }
  return daemons;
}

bool TakeTheSame(std::span<const Cow<Resident>> a, std::span<const Cow<Resident>> b) {
  const auto size = [](const Cow<Resident>& pod) { return std::pair(pod->cpu, pod->memory); };
  return std::ranges::equal(a, b, {}, size, size);
}

GroupSpec MakeSpec(const NodeGroupInfo& info, const ClusterData& cluster, const Interner& interner,
                   const CacheOptions& options) {
  GroupSpec spec{.object = info, .selector = Selector(info.node_selector, interner)};
  std::ranges::sort(spec.object.node_names);
  Node& node = spec.object.fresh.node;
  node.cluster = info.cluster;
  node.name = info.name;
  node.images.clear();
  node.labels.insert(info.node_selector.begin(), info.node_selector.end());
  for (const auto& rewrite : options.node_rewriters) rewrite(node);
  spec.fresh = MakeNodeRecord(node, interner, options);
  spec.daemons = AdmitDaemons(info.fresh, cluster, interner, options);
  return spec;
}

// Moves the node's reserved replicas to another or, without one, off any node.
void MoveReservations(FleetData& fleet, Slot home, Slot from, std::optional<Slot> to) {
  ClusterData& cluster = fleet.clusters.Write(home);
  const std::vector<Cow<Resident>> residents = cluster.row(from).residents;
  for (const Cow<Resident>& resident : residents) {
    if (!IsReserved(resident)) continue;
    cluster.RemoveResident(from, resident, *fleet.symbols);
    if (to) cluster.AddResident(*to, resident, *fleet.symbols);
    for (Hold::Share& share : fleet.holds.Write(resident->name).Write().shares) {
      if (share.resident.get() != resident.get()) continue;
      share.nodes.erase(std::ranges::find(share.nodes, from));
      if (to) share.nodes.push_back(*to);
    }
  }
}

void RemoveRow(ClusterData& cluster, Slot node, const Interner& interner) {
  const std::vector<Cow<Resident>> residents = cluster.row(node).residents;
  for (const Cow<Resident>& resident : residents) cluster.RemoveResident(node, resident, interner);
  if (cluster.nominees)
    std::erase_if(cluster.nominees.Write(), [&](const Nominee& each) { return each.node == node; });
  cluster.SetNode(node, {.name = cluster.row(node).node->name}, false);
  cluster.FreeSlot(node);
}

// Drops the rows from position `kept` on, with whatever is reserved on them.
void Abandon(FleetData& fleet, Slot home, GroupState& group, std::size_t kept) {
  for (; group.upcoming.size() > kept; group.upcoming.Erase(group.upcoming.size() - 1)) {
    MoveReservations(fleet, home, group.upcoming.back().slot, std::nullopt);
    RemoveRow(fleet.clusters.Write(home), group.upcoming.back().slot, *fleet.symbols);
  }
  group.ordered = std::min(group.ordered, kept);
}

std::size_t Awaited(const GroupState& group) {
  return static_cast<std::size_t>(std::max(0, group.spec->object.target_size - group.registered));
}

Groups::iterator PositionOf(Groups& groups, std::string_view name) {
  return std::ranges::partition_point(
      groups, [&](const auto& each) { return each->spec->object.name < name; });
}

GroupState* FindGroup(Groups& groups, std::string_view name) {
  const auto found = PositionOf(groups, name);
  return found != groups.end() && (*found)->spec->object.name == name ? &found->Write() : nullptr;
}

// Calls visit(limit's name, amount) for what one node counts against the cluster's limits.
template <typename Visit>
void ForEachUse(const NodeRecord& node, const ScalingInfo& scaling, const Visit& visit) {
  visit("nodes", 1.0);
  visit(kCpu, static_cast<double>(node.cpu_capacity) / 1000);
  visit(kMemory, static_cast<double>(node.memory_capacity));
  for (const auto& [key, value] : node.labels.all()) {
    if (key.text() == scaling.gpu_label)
      visit(value.text(), static_cast<double>(AmountOf(node.allocatable, scaling.gpu_resource)));
  }
}

// How many more of its nodes the maximums of the group's pool allow.
std::int64_t RoomInPool(const ClusterData& cluster, const GroupSpec& spec) {
  const auto size_of = [](const NodeRecord& node, std::string_view resource) {
    return static_cast<double>(resource == "nodes"   ? 1
                               : resource == kCpu    ? node.cpu_capacity
                               : resource == kMemory ? node.memory_capacity
                                                     : AmountOf(node.allocatable, resource));
  };
  double room = INT32_MAX;
  for (const auto& [resource, most] : spec.object.pool.maximums) {
    auto left = static_cast<double>(most.AmountOf(resource));
    for (const Cow<GroupState>& each : *cluster.groups) {
      if (each->spec->object.pool.name == spec.object.pool.name)
        left -= size_of(each->spec->fresh, resource) * PlannedSize(cluster, *each);
    }
    if (const double size = size_of(spec.fresh, resource); size > 0)
      room = std::clamp(left / size, 0.0, room);
  }
  return static_cast<std::int64_t>(room);
}

// SyncUpcoming then makes those rows again, from the group's template as it is now.
void AbandonIdle(FleetData& fleet, Slot home, GroupState& group) {
  while (!group.upcoming.empty() && IsIdle(fleet.clusters[home], group.upcoming.back().slot))
    Abandon(fleet, home, group, group.upcoming.size() - 1);
}

}  // namespace

bool IsMember(const GroupSpec& group, const NodeRecord& node) {
  return (!group.selector.empty() && group.selector.Matches(node.labels)) ||
         std::ranges::binary_search(group.object.node_names, node.name.text());
}

bool SeesAllNodes(const ClusterData& cluster) {
  return cluster.node_count() > 0 || AmountOf(cluster.record.OrDefault().allocatable, kCpu) == 0;
}

std::int32_t PlannedSize(const ClusterData& cluster, const GroupState& group) {
  const std::int32_t present = SeesAllNodes(cluster) ? group.registered : 0;
  return std::max(group.spec->object.target_size, present) +
         static_cast<std::int32_t>(group.upcoming.size() - group.ordered);
}

std::vector<std::int32_t> Headrooms(const ClusterData& cluster, Orderer orderer) {
  const ScalingInfo& scaling = cluster.scaling.OrDefault();
  // In thousandths, as whole numbers, so that the order of the nodes cannot change a sum.
  __extension__ using Wide = __int128;
  std::map<std::string_view, Wide> left;
  for (const auto& [name, most] : scaling.maximums) left[name] = Wide{most} * 1000;
  if (const auto& given = cluster.record.OrDefault().object.autoscaling; given && given->max_nodes)
    left.try_emplace("nodes", Wide{*given->max_nodes} * 1000);
  const auto for_each_limit = [&](const NodeRecord& node, const auto& visit) {
    ForEachUse(node, scaling, [&](std::string_view name, double amount) {
      if (const auto limit = left.find(name); limit != left.end() && amount > 0) {
        visit(limit->second, static_cast<Wide>(std::round(amount * 1000)));
      }
    });
  };
  const auto spend = [&](const NodeRecord& node, std::int64_t count) {
    for_each_limit(node, [&](Wide& limit, Wide amount) { limit -= amount * count; });
  };
  for (std::size_t index = 0; index < cluster.block_count() && !left.empty(); ++index) {
    const NodeBlockData& block = cluster.block(index);
    (block.present & ~block.upcoming).ForEach([&](std::size_t row) {
      spend(*block.row(row).node, 1);
    });
  }
  const Groups& groups = cluster.groups.OrDefault();
  for (const Cow<GroupState>& group : groups) {
    if (!left.empty()) spend(group->spec->fresh, PlannedSize(cluster, *group) - group->registered);
  }
  std::vector<std::int32_t> headrooms;
  headrooms.reserve(groups.size());
  for (const Cow<GroupState>& group : groups) {
    const NodeGroupInfo& info = group->spec->object;
    const bool is_closed = info.backing_off || (info.by_hand && orderer == Orderer::kAutoscaler);
    Wide most = is_closed ? 0
                          : std::min<std::int64_t>(info.max_size - PlannedSize(cluster, *group),
                                                   RoomInPool(cluster, *group->spec));
    if (!left.empty())
      for_each_limit(group->spec->fresh,
                     [&](Wide limit, Wide amount) { most = std::min(most, limit / amount); });
    headrooms.push_back(static_cast<std::int32_t>(std::max<Wide>(most, 0)));
  }
  return headrooms;
}

Slot AddUpcoming(ClusterData& cluster, std::size_t group, const Interner& interner) {
  GroupState& own = cluster.groups.Write()[group].Write();
  const std::int32_t serial = own.upcoming.empty() ? 1 : own.upcoming.back().serial + 1;
  NodeRecord record = own.spec->fresh;
  // No real node's name has a slash.
  record.name = interner.Intern(own.spec->object.name + "/upcoming-" + std::to_string(serial));
  record.upcoming = true;
  record.labels.Set(interner.Intern(kHostnameLabel), record.name);
  const Slot slot = cluster.TakeSlot();
  cluster.SetNode(slot, std::move(record), true);
  for (const Cow<Resident>& daemon : own.spec->daemons) cluster.AddResident(slot, daemon, interner);
  own.upcoming.Append({slot, serial});
  return slot;
}

std::optional<Slot> FindLike(const ClusterData& cluster, Slot upcoming,
                             const std::function<bool(const std::string&)>& test) {
  const Groups& groups = cluster.groups.OrDefault();
  const auto group = std::ranges::find_if(groups, [&](const Cow<GroupState>& each) {
    return each->upcoming.Find(upcoming).has_value();
  });
  if (group == groups.end() || (*group)->registered == 0) return std::nullopt;
  std::optional<Slot> first;
  for (std::size_t index = 0; index < cluster.block_count(); ++index) {
    const NodeBlockData& block = cluster.block(index);
    for (std::size_t rank = 0, count = block.present.count(); rank < count; ++rank) {
      const std::size_t row = block.order->row_at[rank];
      if (first && cluster.row(*first).node->name.text() < block.name(row)) break;
      if (!block.upcoming.Test(row) && IsMember(*(*group)->spec, *block.row(row).node) &&
          test(block.name(row)))
        first = SlotAt(index, row);
    }
  }
  return first;
}

void SyncUpcoming(ClusterData& cluster, const Interner& interner, std::size_t newest) {
  const bool sees_all = SeesAllNodes(cluster);
  for (std::size_t index = 0; index < cluster.groups.OrDefault().size(); ++index) {
    const GroupState& seen = *(*cluster.groups)[index];
    const std::size_t awaited = sees_all ? Awaited(seen) : 0;
    if (seen.upcoming.size() == awaited && seen.ordered == awaited) continue;
    GroupState& group = cluster.groups.Write()[index].Write();
    while (group.upcoming.size() < awaited) AddUpcoming(cluster, index, interner);
    const std::size_t first = group.upcoming.size() - std::min(newest, group.upcoming.size());
    for (std::size_t i = group.upcoming.size(); i-- > first && group.upcoming.size() > awaited;) {
      if (!IsIdle(cluster, group.upcoming[i].slot)) continue;
      RemoveRow(cluster, group.upcoming[i].slot, interner);
      group.upcoming.Erase(i);
      if (i < group.ordered) --group.ordered;
    }
    if (sees_all) group.ordered = awaited;
  }
}

void PutGroup(FleetData& fleet, Slot cluster, const NodeGroupInfo& info, Inferred inferred) {
  ClusterData& data = fleet.clusters.Write(cluster);
  Cow spec(MakeSpec(info, data, *fleet.symbols, fleet.options.OrDefault()));
  inferred.node_template = inferred.node_template || info.fresh.node.allocatable.empty();
  inferred.price = inferred.price || !info.hourly_price;
  spec.Write().inferred = inferred;
  if (!info.hourly_price)
    spec.Write().object.hourly_price = ListedPriceOf(spec->fresh.labels, fleet.options.OrDefault());
  Groups& groups = data.groups.Write();
  if (FindGroup(groups, info.name) == nullptr) {
    GroupState added{spec};
    if (GroupState* planned = FindGroup(groups, info.created_from))
      added.upcoming = std::exchange(planned->upcoming, {});
    added.spec.Write().object.target_size = 0;
    groups.emplace(PositionOf(groups, info.name), std::move(added));
  }
  GroupState& group = *FindGroup(groups, info.name);
  const std::int64_t raised = std::int64_t{info.target_size} - group.spec->object.target_size;
  // Idle rows are made again, in case the template has changed.
  const NodeRecord& was = group.spec->fresh;
  const bool reshaped =
      was.labels != spec->fresh.labels || was.allocatable != spec->fresh.allocatable ||
      was.taints != spec->fresh.taints || !TakeTheSame(group.spec->daemons, spec->daemons);
  group.spec = std::move(spec);
  group.registered = 0;
  for (std::size_t index = 0; index < data.block_count(); ++index) {
    const NodeBlockData& block = data.block(index);
    (block.present & ~block.upcoming).ForEach([&](std::size_t row) {
      if (IsMember(*group.spec, *block.row(row).node)) ++group.registered;
    });
  }
  const auto ordered = static_cast<std::size_t>(
      std::max<std::int64_t>(0, static_cast<std::int64_t>(group.ordered) + raised));
  group.ordered = std::min(group.upcoming.size(), SeesAllNodes(data) ? Awaited(group) : ordered);
  if (info.backing_off) Abandon(fleet, cluster, group, group.ordered);
  if (reshaped) AbandonIdle(fleet, cluster, group);
  SyncUpcoming(data, *fleet.symbols);
}

void AdmitDaemonsAgain(FleetData& fleet, Slot cluster) {
  ClusterData& data = fleet.clusters.Write(cluster);
  for (Cow<GroupState>& each : data.groups.Write()) {
    std::vector<Cow<Resident>> daemons =
        AdmitDaemons(each->spec->object.fresh, data, *fleet.symbols, fleet.options.OrDefault());
    if (TakeTheSame(each->spec->daemons, daemons)) continue;
    each.Write().spec.Write().daemons = std::move(daemons);
    AbandonIdle(fleet, cluster, each.Write());
  }
  SyncUpcoming(data, *fleet.symbols);
}

void DeleteGroup(FleetData& fleet, Slot cluster, std::string_view name) {
  Groups& groups = fleet.clusters.Write(cluster).groups.Write();
  GroupState* group = FindGroup(groups, name);
  if (group == nullptr) return;
  Abandon(fleet, cluster, *group, 0);
  groups.erase(PositionOf(groups, name));
}

void NodeChanged(FleetData& fleet, Slot cluster, Slot node, const NodeRecord* before) {
  ClusterData& data = fleet.clusters.Write(cluster);
  for (std::size_t index = 0; index < data.groups.OrDefault().size(); ++index) {
    const GroupSpec& spec = *(*data.groups)[index]->spec;
    const bool was = before != nullptr && IsMember(spec, *before);
    if (was == (data.is_present(node) && IsMember(spec, *data.row(node).node))) continue;
    GroupState& group = data.groups.Write()[index].Write();
    group.registered += was ? -1 : 1;
    if (before != nullptr) continue;
    std::size_t awaited = 0;
    while (awaited < group.upcoming.size() && IsIdle(data, group.upcoming[awaited].slot)) ++awaited;
    if (awaited < group.upcoming.size())
      MoveReservations(fleet, cluster, group.upcoming[awaited].slot, node);
  }
  SyncUpcoming(data, *fleet.symbols);
}

double PodPrice(const ScalingInfo& scaling, const ScalingInfo::PodRates& rates,
                const Replica& replica) {
  const auto gpus =
      static_cast<double>(AmountOf(replica.pod_class->other_requests, scaling.gpu_resource));
  return rates.base + rates.per_core * static_cast<double>(replica.cpu) / 1000 +
         rates.per_gibibyte * static_cast<double>(replica.memory) / (1U << 30U) +
         rates.per_gpu * gpus;
}

std::optional<double> HourlyPriceOf(const ClusterData& cluster, const Replica& replica) {
  const ScalingInfo& scaling = cluster.scaling.OrDefault();
  if (scaling.pod_rates) return std::max(0.0, PodPrice(scaling, *scaling.pod_rates, replica));
  std::optional<double> least;
  for (const Cow<GroupState>& group : cluster.groups.OrDefault()) {
    const NodeGroupInfo& info = group->spec->object;
    if (!info.hourly_price || !info.machine_type.empty()) continue;
    double share = 0;
    for (const Demand& demand : replica.demands) {
      const std::int64_t whole = AmountOf(group->spec->fresh.allocatable, demand.resource.text());
      share = std::max(share, demand.amount > whole ? HUGE_VAL
                                                    : static_cast<double>(demand.amount) /
                                                          static_cast<double>(whole));
    }
    if (share <= 1) least = std::min(least.value_or(HUGE_VAL), *info.hourly_price * share);
  }
  return least;
}

}  // namespace placement::detail
