#include "src/core/engine/remedies/offers.hpp"

#include <algorithm>
#include <cmath>

#include "cache/room/node_groups.hpp"
#include "src/core/framework/node_filters.hpp"

namespace placement {
namespace {

using detail::ClusterData;

Offer TryFreshNode(const PodPlan& plan, ClusterData fork, std::size_t group) {
  const Interner& interner = plan.cycle.fleet.interner();
  const Slot node = detail::AddUpcoming(fork, group, interner);
  NodeFilters filters(plan, detail::Access::View(fork), PodPlan::Depth::kPlugins);
  const auto room = [&] { return filters.RoomIn(BlockOf(node), RowMask::Of(RowOf(node))).cap; };
  Offer offer{group, room(), filters.coupled()};
  if (!offer.coupled) return offer;
  const std::int64_t most = std::min<std::int64_t>(
      offer.per_node, std::max(plan.cycle.request.replicas, plan.cycle.replica.count));
  const auto resident = detail::ResidentOf(plan.cycle.replica);
  for (offer.per_node = 0; offer.per_node < most && room() > 0; ++offer.per_node) {
    fork.AddResident(node, resident, interner);
    filters.AddReplica(node);
  }
  return offer;
}

bool Within(double a, double b, double share) { return std::abs(a - b) <= share * std::max(a, b); }

bool AreAlike(const detail::GroupSpec& a, const detail::GroupSpec& b,
              const GrowthOptions& options) {
  const auto telling_labels = [&](const detail::GroupSpec& spec) {
    Labels labels = spec.object.fresh.node.labels;
    for (const std::string_view key : {kHostnameLabel, kZoneLabel, kRegionLabel})
      labels.erase(std::string(key));
    for (const std::string& key : options.balancing_ignores) labels.erase(key);
    return labels;
  };
  return a.object.machine_type == b.object.machine_type &&
         a.fresh.cpu_capacity == b.fresh.cpu_capacity &&
         Within(static_cast<double>(a.fresh.memory_capacity),
                static_cast<double>(b.fresh.memory_capacity), 0.015) &&
         std::ranges::equal(a.fresh.allocatable, b.fresh.allocatable,
                            [](const auto& left, const auto& right) {
                              return left.resource == right.resource &&
                                     Within(static_cast<double>(left.amount),
                                            static_cast<double>(right.amount), 0.05);
                            }) &&
         telling_labels(a) == telling_labels(b);
}

}  // namespace

std::vector<Offer> OffersOf(const PodPlan& plan, const ClusterData& cluster,
                            const Expanders& expanders, bool with_new_groups) {
  const std::vector<std::int32_t> headrooms = detail::Headrooms(cluster);
  std::vector<Offer> offers;
  for (std::size_t group = 0; group < headrooms.size(); ++group) {
    const NodeGroupInfo& info = (*cluster.groups)[group]->spec->object;
    if (headrooms[group] == 0 || (!info.machine_type.empty() && !with_new_groups)) continue;
    Offer offer = TryFreshNode(plan, cluster, group);
    offer.priority = expanders.PriorityOf(info.name);
    if (offer.per_node > 0) offers.push_back(offer);
  }
  return offers;
}

Option OptionOf(const ClusterData& cluster, const Offer& offer, const Replica& replica,
                std::int64_t wanted, std::int64_t headroom) {
  const detail::GroupSpec& spec = *(*cluster.groups)[offer.group]->spec;
  const ScalingInfo& scaling = cluster.scaling.OrDefault();
  const Node& node = spec.object.fresh.node;
  Option option{.cluster = cluster.name.text(),
                .group = spec.object.name,
                .nodes = std::min(headroom, (wanted + offer.per_node - 1) / offer.per_node),
                .cluster_nodes = cluster.node_count(),
                .exists = spec.object.machine_type.empty(),
                .priority = offer.priority};
  option.replicas = std::min(wanted, option.nodes * offer.per_node);
  const auto nodes = static_cast<double>(option.nodes);
  const auto replicas = static_cast<double>(option.replicas);
  if (spec.object.hourly_price) option.price = *spec.object.hourly_price * nodes;
  option.node_cpu = nodes * static_cast<double>(spec.fresh.cpu_capacity) / 1000;
  option.node_memory = nodes * static_cast<double>(spec.fresh.memory_capacity);
  option.pod_cpu = replicas * static_cast<double>(replica.cpu) / 1000;
  option.pod_memory = replicas * static_cast<double>(replica.memory);
  const auto gpus = node.allocatable.find(scaling.gpu_resource);
  option.has_gpus = node.labels.contains(scaling.gpu_label) ||
                    (gpus != node.allocatable.end() && gpus->second > Quantity());
  if (const auto& rates = scaling.pod_rates) {
    option.pod_price = replicas * detail::PodPrice(scaling, *rates, replica);
    option.small_pod_price = rates->base + rates->per_core / 2 + rates->per_gibibyte * 500 / 1024;
  }
  return option;
}

std::size_t SmallestLike(const Offer& chosen, std::span<const Offer> offers,
                         const ClusterData& cluster, const GrowthOptions& options) {
  const std::vector<std::int32_t> headrooms = detail::Headrooms(cluster);
  const auto& groups = *cluster.groups;
  std::size_t smallest = chosen.group;
  for (const Offer& other : offers) {
    if (headrooms[other.group] > 0 && other.per_node >= chosen.per_node &&
        detail::PlannedSize(cluster, *groups[other.group]) <
            detail::PlannedSize(cluster, *groups[smallest]) &&
        AreAlike(*groups[chosen.group]->spec, *groups[other.group]->spec, options)) {
      smallest = other.group;
    }
  }
  return smallest;
}

}  // namespace placement
