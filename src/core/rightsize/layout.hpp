#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "src/core/rightsize/inventory.hpp"

namespace placement::rightsize {

// A change to a cluster's nodes.
struct Refit {
  std::vector<Id> removed;  // Positions in Layout::nodes.
  std::vector<Id> added;    // An offer's position in Inventory::machines, for each new node.

  [[nodiscard]] bool empty() const { return removed.empty() && added.empty(); }
  bool operator==(const Refit&) const = default;
};

struct Relocation {
  Id pod = 0;
  Slot to = 0;
  Cow<detail::Resident> successor;
};

// A refit that has been tried.
struct Rehearsal {
  struct Stuck {
    Id pod = 0;
    // Many pods that want the same nodes found one after it, so a lack of room is not the cause.
    bool had_room = false;
  };

  Refit refit;
  detail::ClusterData cluster;
  std::vector<Slot> added;  // For each of refit.added that its group's limits allowed.
  std::vector<Relocation> moves;
  std::vector<Stuck> stuck;

  [[nodiscard]] bool works() const { return stuck.empty() && added.size() == refit.added.size(); }
};

// A cluster after some refits. The nodes that have departed are still in it, cordoned and empty.
class Layout {
 public:
  struct Node {
    Id machine = 0;
    Slot slot = 0;
    std::vector<Id> pods;
    bool departed = false;
  };

  // The cluster as it is.
  explicit Layout(const Inventory& inventory);

  // REQUIRES: it works, and was tried on this layout.
  void Take(Rehearsal&& rehearsal);

  [[nodiscard]] const Inventory& inventory() const { return *inventory_; }
  [[nodiscard]] const detail::ClusterData& cluster() const { return cluster_; }
  // The inventory's nodes, and then those that have been added.
  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  [[nodiscard]] const Machine& MachineOf(Id node) const {
    return inventory_->machines[nodes_[node].machine];
  }
  [[nodiscard]] bool MayDepart(Id node) const {
    return !nodes_[node].departed && !MachineOf(node).pin;
  }
  [[nodiscard]] Id NodeOf(Id pod) const { return node_of_[pod]; }
  [[nodiscard]] const Cow<detail::Resident>& ResidentOf(Id pod) const { return residents_[pod]; }
  // The pods in the order of their moves. One that has moved twice is there twice.
  [[nodiscard]] std::span<const Id> moved() const { return moved_; }
  [[nodiscard]] double cost() const { return cost_; }

  [[nodiscard]] double CostAfter(const Refit& refit) const;
  // The first of the inventory's minimums that the refit would break, or null.
  [[nodiscard]] const Minimum* FindBroken(const Refit& refit) const;
  // The largest share of any resource, but for pod slots, that the node's pods ask for.
  [[nodiscard]] double UseOf(Id node) const;
  // The one refit that gives `earlier` these nodes. REQUIRES: this has come from `earlier`.
  [[nodiscard]] Refit RefitFrom(const Layout& earlier) const;

 private:
  void Count(const Machine& machine, int change);

  const Inventory* inventory_;
  detail::ClusterData cluster_;
  std::vector<Node> nodes_;
  std::vector<Id> node_at_;  // By slot.
  std::vector<Id> node_of_;  // These two are by pod.
  std::vector<Cow<detail::Resident>> residents_;
  std::vector<Id> moved_;
  std::vector<std::int64_t> sizes_;  // By minimum.
  double cost_ = 0;
};

// Nodes whose pods ask for less than this share of them count as nearly empty.
inline constexpr double kNearlyEmpty = 0.5;
// Costs that differ by less are equal.
inline constexpr double kCostTolerance = 1e-9;

void Cordon(detail::ClusterData& cluster, Slot node);

}  // namespace placement::rightsize
