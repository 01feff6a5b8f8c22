#include "src/core/rightsize/layout.hpp"

#include <algorithm>

namespace placement::rightsize {

Layout::Layout(const Inventory& inventory)
    : inventory_(&inventory),
      cluster_(inventory.cluster()),
      node_at_(cluster_.block_count() * kBlockRows),
      node_of_(inventory.pods.size()),
      sizes_(inventory.minimums.size()) {
  // No move may count on a node that has only been ordered.
  for (const Cow<detail::GroupState>& group : inventory.cluster().groups.OrDefault()) {
    group->upcoming.ForEachSlot([&](Slot node) { Cordon(cluster_, node); });
  }
  for (Id id = 0; id < inventory.node_count; ++id) {
    const Machine& machine = inventory.machines[id];
    nodes_.push_back({id, machine.slot, machine.pods});
    node_at_[machine.slot] = id;
    for (const Id pod : machine.pods) node_of_[pod] = id;
    Count(machine, 1);
  }
  residents_.reserve(inventory.pods.size());
  for (const MovablePod& pod : inventory.pods) residents_.push_back(pod.resident);
}

void Layout::Count(const Machine& machine, int change) {
  cost_ += change * machine.price;
  for (const Id minimum : machine.minimums) sizes_[minimum] += change;
}

void Layout::Take(Rehearsal&& rehearsal) {
  cluster_ = std::move(rehearsal.cluster);
  node_at_.resize(cluster_.block_count() * kBlockRows);
  for (std::size_t i = 0; i < rehearsal.added.size(); ++i) {
    node_at_[rehearsal.added[i]] = static_cast<Id>(nodes_.size());
    nodes_.push_back({rehearsal.refit.added[i], rehearsal.added[i]});
    Count(inventory_->machines[rehearsal.refit.added[i]], 1);
  }
  for (const Id node : rehearsal.refit.removed) {
    nodes_[node].departed = true;
    nodes_[node].pods.clear();
    Count(MachineOf(node), -1);
  }
  for (Relocation& move : rehearsal.moves) {
    node_of_[move.pod] = node_at_[move.to];
    nodes_[node_at_[move.to]].pods.push_back(move.pod);
    residents_[move.pod] = std::move(move.successor);
    moved_.push_back(move.pod);
  }
}

double Layout::CostAfter(const Refit& refit) const {
  double cost = cost_;
  for (const Id node : refit.removed) cost -= MachineOf(node).price;
  for (const Id offer : refit.added) cost += inventory_->machines[offer].price;
  return cost;
}

const Minimum* Layout::FindBroken(const Refit& refit) const {
  std::vector<std::int64_t> sizes = sizes_;
  for (const Id node : refit.removed) {
    for (const Id minimum : MachineOf(node).minimums) --sizes[minimum];
  }
  for (const Id offer : refit.added) {
    for (const Id minimum : inventory_->machines[offer].minimums) ++sizes[minimum];
  }
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] < inventory_->minimums[i].nodes) return &inventory_->minimums[i];
  }
  return nullptr;
}

double Layout::UseOf(Id node) const {
  const Machine& machine = MachineOf(node);
  double most = 0;
  for (std::size_t i = kCores; i < machine.size.size(); ++i) {
    double used = machine.size[i] - machine.room[i];
    for (const Id pod : nodes_[node].pods) used += inventory_->pods[pod].shape->amounts[i];
    if (used > 0) most = std::max(most, used / std::max(machine.size[i], 1.0));
  }
  return most;
}

Refit Layout::RefitFrom(const Layout& earlier) const {
  Refit refit;
  for (Id id = 0; id < nodes_.size(); ++id) {
    if (id >= earlier.nodes_.size()) {
      if (!nodes_[id].departed) refit.added.push_back(nodes_[id].machine);
    } else if (nodes_[id].departed && !earlier.nodes_[id].departed) {
      refit.removed.push_back(id);
    }
  }
  std::ranges::sort(refit.added);
  return refit;
}

void Cordon(detail::ClusterData& cluster, Slot node) {
  detail::NodeRecord record = *cluster.row(node).node;
  record.unschedulable = true;
  cluster.SetNode(node, std::move(record), true);
}

}  // namespace placement::rightsize
