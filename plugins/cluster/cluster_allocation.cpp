#include <algorithm>

#include "builtin.hpp"
#include "common/resource_weights.hpp"
#include "placement/plugin/cluster_plugin.hpp"

namespace placement {
namespace {

struct Amounts {
  double allocatable = 0;
  double free = 0;
};

// Of the cluster's nodes if they are known, and otherwise of its summary.
Amounts AmountsOf(const FleetView& fleet, Slot slot, SymbolId resource) {
  const ClusterView cluster = fleet.cluster(slot);
  // Whole numbers, so that the order of the nodes cannot change a sum.
  __extension__ __int128 allocatable = 0;
  __extension__ __int128 free = 0;
  const auto add = [&](const ResourceColumns& columns, std::size_t row) {
    allocatable += columns.allocatable[row];
    free += std::max<std::int64_t>(columns.free[row], 0);
  };
  if (cluster.node_count() == 0) add(fleet.block(BlockOf(slot)).resource(resource), RowOf(slot));
  for (std::size_t index = 0; index < cluster.block_count(); ++index) {
    const NodeBlock nodes = cluster.block(index);
    const ResourceColumns columns = nodes.resource(resource);
    (nodes.present() & ~nodes.upcoming()).ForEach([&](std::size_t row) { add(columns, row); });
  }
  return {static_cast<double>(allocatable), static_cast<double>(free)};
}

// Prefers the clusters with the greatest share of their resources free or, with kFullest, in use.
template <bool kFullest>
class ClusterAllocation final : public ClusterScorer {
 public:
  explicit ClusterAllocation(const ClusterAllocationArgs& args)
      : resources_(OrCpuAndMemory(args.resources)) {}
  static Status Check(const ClusterAllocationArgs& args) {
    return CheckResourceWeights(args.resources);
  }

  void Score(const Cycle& cycle, std::span<const Candidate> candidates,
             std::span<std::int32_t> scores) const override {
    std::vector<Symbol> symbols;
    symbols.reserve(resources_.size());
    for (const ResourceWeight& each : resources_)
      symbols.push_back(InternResource(cycle.fleet().interner(), each.name));
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      double sum = 0;
      double weights = 0;
      for (std::size_t resource = 0; resource < symbols.size(); ++resource) {
        const auto [allocatable, free] =
            AmountsOf(cycle.fleet(), candidates[i].slot, symbols[resource]);
        if (allocatable == 0) continue;
        sum += (kFullest ? allocatable - free : free) * kMaxScore / allocatable *
               resources_[resource].weight;
        weights += resources_[resource].weight;
      }
      scores[i] = weights == 0 ? 0 : static_cast<std::int32_t>(sum / weights);
    }
  }

 private:
  std::vector<ResourceWeight> resources_;
};

}  // namespace

void RegisterClusterAllocation(Registry& registry) {
  registry.cluster["LeastAllocated"] = FactoryOf<ClusterAllocation<false>, ClusterAllocationArgs>();
  registry.cluster["MostAllocated"] = FactoryOf<ClusterAllocation<true>, ClusterAllocationArgs>();
}

}  // namespace placement
