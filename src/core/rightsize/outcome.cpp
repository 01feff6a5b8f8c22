#include "src/core/rightsize/outcome.hpp"

#include <fmt/format.h>

#include <map>

#include "cache/alter.hpp"
#include "cache/room/node_groups.hpp"
#include "cache/room/pending_pods.hpp"
#include "src/core/rightsize/balance.hpp"

namespace placement::rightsize {
namespace {

void RemoveNode(detail::ClusterData& cluster, Slot node, const Interner& interner) {
  const detail::NodeRow row = cluster.row(node);
  for (const Cow<detail::Resident>& pod : row.residents)
    cluster.RemoveResident(node, pod, interner);
  for (std::size_t i = 0; i < cluster.groups.OrDefault().size(); ++i) {
    detail::GroupState& group = cluster.groups.Write()[i].Write();
    if (row.node->upcoming) {
      if (const auto position = group.upcoming.Find(node)) group.upcoming.Erase(*position);
    } else if (IsMember(*group.spec, *row.node) && cluster.node_count() > 1) {
      --group.registered;
    }
  }
  // A cluster without any node would be judged by its summary, which still has them all.
  if (!row.node->upcoming && cluster.node_count() == 1) return DisableNode(cluster, node, interner);
  cluster.SetNode(node, {.name = row.node->name}, false);
}

// Only the summary says what room such a cluster has, so the new nodes join that.
void AddToSummary(detail::FleetData& fleet, const Layout& layout) {
  const Inventory& inventory = layout.inventory();
  Cluster object = inventory.cluster().record->object;
  for (Id node = 0; node < layout.nodes().size() && object.summary; ++node) {
    if (layout.nodes()[node].departed) continue;
    const Machine& offer = layout.MachineOf(node);
    for (const auto& [resource, amount] : inventory.GroupOf(offer).object.fresh.node.allocatable)
      object.summary->allocatable[resource] += amount;
    auto& groups = fleet.clusters.Write(inventory.slot).groups.Write();
    ++groups[offer.group.value_or(0)].Write().spec.Write().object.target_size;
  }
  fleet.clusters.SetCluster(inventory.slot, object, *fleet.symbols);
}

void CarryOut(detail::FleetData& fleet, const Layout& layout) {
  const Inventory& inventory = layout.inventory();
  const detail::ClusterData& before = inventory.cluster();
  if (!SeesAllNodes(before)) return AddToSummary(fleet, layout);
  detail::ClusterData& cluster = fleet.clusters.Write(inventory.slot) = layout.cluster();
  for (const Layout::Node& node : layout.nodes()) {
    if (node.departed) RemoveNode(cluster, node.slot, *fleet.symbols);
  }
  for (std::size_t i = 0; i < before.groups.OrDefault().size(); ++i) {
    (*before.groups)[i]->upcoming.ForEachSlot(
        [&](Slot node) { cluster.SetNode(node, *before.row(node).node, true); });
    detail::GroupState& group = cluster.groups.Write()[i].Write();
    group.ordered = group.upcoming.size();
    group.spec.Write().object.target_size =
        group.registered + static_cast<std::int32_t>(group.ordered);
  }
  fleet.clusters.RefreshFlags(inventory.slot);
  detail::Unseat(fleet, inventory.slot);
}

Pin WhyItStays(const Site& site, const Layout& layout, Id node) {
  const Machine& machine = layout.MachineOf(node);
  if (machine.pin) return *machine.pin;
  if (machine.price == 0) return {"", "it costs nothing"};
  if (const Minimum* broken = layout.FindBroken({{node}}))
    return {"", fmt::format("the {} is at its minimum size", broken->name)};
  Rehearser rehearser = site.NewRehearser();
  if (const Rehearsal tried = rehearser.Try(layout, {{node}}, {.provisional = true});
      !tried.works()) {
    const Id pod = tried.stuck.front().pod;
    const std::string cause = rehearser.Explain(layout, tried, pod).cause;
    return {FullNameOf(*site.inventory.pods[pod].resident),
            cause.empty() ? "it would be rescheduled onto a node that the plan removes"
                          : "no other node takes it (" + cause + ")"};
  }
  if (const Rehearsal tried = rehearser.Try(layout, {{node}}, {}); !tried.works()) {
    return {FullNameOf(*site.inventory.pods[tried.stuck.front().pod].resident),
            "whether it finds a node depends on how the scheduler breaks ties"};
  }
  const RightsizeOptions& options = site.inventory.terms.options;
  if (options.survive) return {"", "the fleet keeps it to survive a loss"};
  return {"",
          options.max_moves ? "the limit on moves is reached" : "it can go only in a later plan"};
}

void DescribeNodes(const Site& site, const Layout& layout, RightsizePlan& plan) {
  const Inventory& inventory = site.inventory;
  const std::string& cluster = inventory.cluster().name.text();
  for (Id node = 0; node < inventory.node_count; ++node) {
    const Machine& machine = layout.MachineOf(node);
    if (layout.nodes()[node].departed) {
      plan.remove.push_back({cluster, inventory.NameOf(machine),
                             machine.group ? inventory.GroupOf(machine).object.name : "",
                             plan.priced ? std::optional(machine.price) : std::nullopt});
    } else if (layout.UseOf(node) < kNearlyEmpty ||
               (machine.pin && site.origin.UseOf(node) < kNearlyEmpty)) {
      auto [pod, reason] = WhyItStays(site, layout, node);
      plan.pinned.push_back(
          {cluster, inventory.NameOf(machine), std::move(pod), std::move(reason)});
    }
  }
}

}  // namespace

Fork FleetAfter(const Snapshot& fleet, const Layouts& layouts) {
  Fork fork(fleet);
  for (const Layout& layout : layouts) CarryOut(detail::Access::Data(fork), layout);
  return fork;
}

void Describe(const Site& site, const Layout& layout, RightsizePlan& plan) {
  const Inventory& inventory = site.inventory;
  const std::string& cluster = inventory.cluster().name.text();
  const Refit refit = layout.RefitFrom(site.origin);
  plan.clusters.push_back(
      {cluster, inventory.node_count,
       inventory.node_count + std::ssize(refit.added) - std::ssize(refit.removed),
       site.origin.cost(), std::max(layout.cost(), 0.0),
       std::min(Balance(site.origin).LowerBound(), std::max(layout.cost(), 0.0))});
  std::vector<std::string> names;  // By node.
  std::map<Id, std::int32_t> added;
  for (Id node = 0; node < layout.nodes().size(); ++node) {
    const Machine& machine = layout.MachineOf(node);
    names.push_back(node < inventory.node_count
                        ? inventory.NameOf(machine)
                        : fmt::format("{}/new-{}", inventory.GroupOf(machine).object.name,
                                      ++added[layout.nodes()[node].machine]));
  }
  for (const auto& [id, count] : added) {
    const Machine& offer = inventory.machines[id];
    const detail::GroupState& group = *(*inventory.cluster().groups)[offer.group.value_or(0)];
    plan.add.push_back({cluster, group.spec->object.name, count,
                        PlannedSize(inventory.cluster(), group) + count,
                        plan.priced ? std::optional(offer.price * count) : std::nullopt});
  }
  for (const Id pod : layout.moved()) {
    plan.moves.push_back({cluster, FullNameOf(*inventory.pods[pod].resident),
                          names[site.origin.NodeOf(pod)], names[layout.NodeOf(pod)]});
  }
  DescribeNodes(site, layout, plan);
}

}  // namespace placement::rightsize
