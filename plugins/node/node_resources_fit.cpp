#include <algorithm>
#include <boost/container/small_vector.hpp>

#include "builtin.hpp"
#include "common/resource_weights.hpp"
#include "node/allocation_score.hpp"
#include "placement/plugin/node_plugin.hpp"

namespace placement {
namespace {

Status CheckShape(const std::vector<NodeResourcesFitArgs::ShapePoint>& shape) {
  if (shape.empty()) return Status::Invalid("shape", "needs at least one point");
  std::int32_t last = -1;
  for (const auto& [utilization, score] : shape) {
    if (utilization <= last || utilization > 100) {
      return Status::Invalid("shape", "utilization must rise from point to point, within 0 to 100");
    }
    if (score < 0 || score > 10) return Status::Invalid("shape", "a score must be 0 to 10");
    last = utilization;
  }
  return {};
}

Reason LackOf(const Demand& demand, const NodeCycle& cycle) {
  return {demand.resource == cycle.interner.pods() ? std::string_view("Too many ")
                                                   : std::string_view("Insufficient "),
          demand.resource.text()};
}

// Refuses nodes without room for the pod's requests, and scores the rest by how full they would be.
class NodeResourcesFit final : public NodeFilter, public NodeScorer {
 public:
  explicit NodeResourcesFit(const NodeResourcesFitArgs& args)
      : args_(args), scored_(OrCpuAndMemory(args.resources)), score_(args) {}

  static Status Check(const NodeResourcesFitArgs& args) {
    if (args.strategy == NodeResourcesFitArgs::Strategy::kRequestedToCapacityRatio ||
        !args.shape.empty()) {
      if (const Status status = CheckShape(args.shape); !status.ok()) {
        return status.Under("scoringStrategy.requestedToCapacityRatio");
      }
    }
    return CheckResourceWeights(args.resources).Under("scoringStrategy");
  }

  Verdict PreFilter(PodCycle& cycle) const override {
    Checks& checks = cycle.state.Put(Checks{});
    checks.demands.reserve(cycle.replica.demands.size());
    for (const Demand& demand : cycle.replica.demands) {
      const std::string& name = demand.resource.text();
      if (Ignores(name)) continue;
      const auto& extended = cycle.replica.pod->spec.claims.extended;
      const bool has_class = std::ranges::count(extended, name, &ExtendedClaim::resource) > 0;
      (has_class ? checks.where_provided : checks.demands).push_back(demand);
    }
    return Verdict::kRun;
  }

  [[nodiscard]] Interest InterestOf(const NodeCycle& cycle) const override {
    const auto& checks = cycle.state.Get<Checks>();
    return {!checks.where_provided.empty(), checks.demands};
  }

  [[nodiscard]] std::optional<Reach> ReachOf(const NodeCycle& /*cycle*/,
                                             const PodClass& /*pod*/) const override {
    return Reach::kNode;
  }

  void Filter(const NodeCycle& cycle, const NodeBlock& nodes, Selection& selection) const override {
    const auto& checks = cycle.state.Get<Checks>();
    for (const Demand& demand : checks.demands) {
      const Reason reason = LackOf(demand, cycle);
      const RowMask rows = selection.explaining() ? selection.offered() : selection.live();
      selection.Keep(HavingFree(nodes.resource(demand.resource), demand.amount, rows), reason);
    }
    for (const Demand& demand : checks.where_provided) {
      const Reason reason = LackOf(demand, cycle);
      const ResourceColumns& own = nodes.resource(demand.resource);
      selection.Drop(own.provided & ~HavingFree(own, demand.amount, own.provided), reason);
    }
  }

  bool CountCopies(const NodeCycle& cycle, const NodeBlock& nodes, Copies& copies) const override {
    const auto& checks = cycle.state.Get<Checks>();
    for (const Demand& demand : checks.demands) {
      const Reason reason = LackOf(demand, cycle);
      copies.Fit(nodes.resource(demand.resource), demand.amount, reason);
    }
    for (const Demand& demand : checks.where_provided) {
      const Reason reason = LackOf(demand, cycle);
      const ResourceColumns& own = nodes.resource(demand.resource);
      Copies alone(own.provided);
      alone.Fit(own, demand.amount, reason);
      copies.Lower(own.provided, alone.counts(), reason);
    }
    return true;
  }

  bool PreScore(PodCycle& cycle) const override {
    const Replica& replica = cycle.replica;
    Scored& scored = cycle.state.Put(Scored{});
    for (const auto& [name, weight] : scored_) {
      Symbol resource = InternResource(cycle.fleet.interner(), name);
      std::int64_t request = replica.AmountOf(resource);
      if (name == kCpu) {
        request += replica.pod_class->cpu_padding;
      } else if (name == kMemory) {
        request += replica.pod_class->memory_padding;
      } else if (name == kPods || (request == 0 && name != kEphemeralStorage)) {
        continue;
      }
      scored.all.push_back({std::move(resource), request, weight});
    }
    return true;
  }

  Plan PreScoreCluster(NodeCycle& cycle) const override {
    const auto& resources = cycle.state.Get<Scored>().all;
    return {.bounded = score_.IsAverageOfPair({resources.data(), resources.size()})};
  }

  bool Bound(const NodeCycle& cycle, const NodeBlock& nodes, const RowMask& rows,
             RowValues& bounds) const override {
    const auto& resources = cycle.state.Get<Scored>().all;
    return score_.Bound(resources[0], resources[1], nodes, rows, bounds);
  }

  void Score(const NodeCycle& cycle, const NodeBlock& nodes, const RowMask& rows,
             RowValues& scores) const override {
    const auto& resources = cycle.state.Get<Scored>().all;
    score_.Score({resources.data(), resources.size()}, nodes, rows, scores);
  }

 private:
  struct Checks {
    std::vector<Demand> demands;
    // The extended resources that devices stand in for on the nodes that lack them.
    std::vector<Demand> where_provided;
  };
  struct Scored {
    boost::container::small_vector<AllocationScore::Resource, 4> all;
  };

  [[nodiscard]] bool Ignores(std::string_view resource) const {
    const std::size_t slash = resource.find('/');
    return slash != std::string_view::npos &&
           (std::ranges::count(args_.ignored_resources, resource) > 0 ||
            std::ranges::count(args_.ignored_resource_groups, resource.substr(0, slash)) > 0);
  }

  NodeResourcesFitArgs args_;
  std::vector<ResourceWeight> scored_;
  AllocationScore score_;
};

}  // namespace

void RegisterNodeResourcesFit(Registry& registry) {
  registry.node["NodeResourcesFit"] = FactoryOf<NodeResourcesFit, NodeResourcesFitArgs>();
}

}  // namespace placement
