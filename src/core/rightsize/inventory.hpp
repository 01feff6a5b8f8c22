#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cache/room/node_template.hpp"
#include "placement/rightsize.hpp"
#include "src/core/engine/prepare.hpp"
#include "src/core/framework/pod_plan.hpp"

// What rightsizing knows of one cluster before it tries anything.
namespace placement::rightsize {

using Id = std::uint32_t;
using Amounts = std::vector<double>;  // By Inventory::resources.

// Like pods that may be evicted, ready to be scheduled again.
struct Shape {
  Request request;
  Prepared prepared;
  std::optional<PodPlan> plan;
  Amounts amounts;
  Id reach = 0;  // In Inventory::reaches.
  // Its share of all the nodes that it may use. So large pods and choosy pods both have a high one.
  double weight = 0;
  bool follows_others = false;  // Where other pods are can open nodes to it.
};

struct MovablePod {
  Cow<detail::Resident> resident;
  const Shape* shape = nullptr;
};

// Why a node cannot go.
struct Pin {
  std::string pod;  // "NAMESPACE/NAME", or empty.
  std::string reason;
};

// A present node, or what each new node of a group is like. The second kind is an offer.
struct Machine {
  Slot slot = 0;  // That of an offer is only good for looking it up in a reach.
  std::optional<std::size_t> group;
  double price = 0;  // 1 if the fleet has no prices.
  Amounts size;      // What it has for pods other than those that every node has.
  Amounts room;      // The same, less the pods that cannot move.
  std::vector<Id> pods;
  std::vector<Id> minimums;  // Those of Inventory::minimums that it counts toward.
  std::optional<Pin> pin;
  bool suits_pending = false;  // Of an offer: pods that wait for a node would take the new ones.
};

// The least size of a group or a pool, or its present size if that is lower.
struct Minimum {
  std::string name;
  std::int64_t nodes = 0;
};

// The positions of the resources that every inventory has.
enum : std::uint8_t { kPodSlots, kCores, kBytes };

struct Terms {
  const Pipeline& pipeline;
  const RightsizeOptions& options;
  bool priced = false;
};

class Inventory {
 public:
  // REQUIRES: the fleet's pending pods are seated.
  Inventory(const Terms& terms, const Snapshot& fleet, Slot cluster);

  [[nodiscard]] const detail::ClusterData& cluster() const {
    return detail::Access::Data(alone_).clusters[0];
  }
  [[nodiscard]] const Interner& interner() const { return *detail::Access::Data(alone_).symbols; }
  [[nodiscard]] const std::string& NameOf(const Machine& node) const {
    return cluster().row(node.slot).node->name.text();
  }
  [[nodiscard]] const detail::GroupSpec& GroupOf(const Machine& machine) const {
    return *(*cluster().groups)[machine.group.value()]->spec;  // NOLINT(*-optional-access)
  }
  [[nodiscard]] static bool Has(const detail::NodeSet& nodes, const Machine& machine) {
    return nodes[BlockOf(machine.slot)].Test(RowOf(machine.slot));
  }

  const Terms& terms;
  const Slot slot;  // In the fleet.
  std::vector<Symbol> resources;
  std::vector<Machine> machines;  // The present nodes in name order, and then the offers.
  Id node_count = 0;
  std::vector<MovablePod> pods;
  // The distinct sets of machines that some pods may use, by the rules that no move changes.
  std::vector<detail::NodeSet> reaches;
  std::vector<Minimum> minimums;
  std::int64_t most_apart = 0;  // The most nodes that one workload's anti-affinity takes.
  std::int64_t unpriced_nodes = 0;

 private:
  class Taker;

  // A fleet of this cluster alone, since preparing a pod takes time for every cluster.
  Snapshot alone_;
  std::vector<std::unique_ptr<Shape>> shapes_;
};

// By the price table or its group.
[[nodiscard]] std::optional<double> PriceOfNode(const detail::ClusterData& cluster, Slot node,
                                                const CacheOptions& options);

[[nodiscard]] std::string FullNameOf(const detail::Resident& pod);

}  // namespace placement::rightsize
