#include <algorithm>

#include "builtin.hpp"
#include "common/resource_weights.hpp"
#include "placement/detail/vectorize.hpp"
#include "placement/plugin/cluster_plugin.hpp"

namespace placement {
namespace {

struct Amounts {
  double allocatable = 0;
  double free = 0;
};

Amounts AmountsOnNodes(const ClusterView& cluster, SymbolId resource) {
  // Whole numbers, so that the order of the nodes cannot change a sum.
  __extension__ __int128 allocatable = 0;
  __extension__ __int128 free = 0;
  for (std::size_t index = 0; index < cluster.block_count(); ++index) {
    const NodeBlock nodes = cluster.block(index);
    const ResourceColumns& columns = nodes.resource(resource);
    (nodes.present() & ~nodes.upcoming()).ForEach([&](std::size_t row) {
      allocatable += columns.allocatable[row];
      free += NotNegative(columns.free[row]);
    });
  }
  return {static_cast<double>(allocatable), static_cast<double>(free)};
}

// Calls visit(index, amounts) for each candidate: of its nodes if they are known, and otherwise of
// its summary.
template <typename Visit>
void ForEachAmounts(const FleetView& fleet, std::span<const Candidate> candidates,
                    SymbolId resource, const Visit& visit) {
  for (std::size_t i = 0; i < candidates.size();) {
    const ClusterBlock block = fleet.block(BlockOf(candidates[i].slot));
    const RowMask& has_nodes = block.flags().has_nodes;
    const ResourceColumns& summary = block.resource(resource);
    for (; i < candidates.size() && BlockOf(candidates[i].slot) == block.index(); ++i) {
      const std::size_t row = RowOf(candidates[i].slot);
      visit(i, has_nodes.Test(row) ? AmountsOnNodes(fleet.cluster(candidates[i].slot), resource)
                                   : Amounts{static_cast<double>(summary.allocatable[row]),
                                             static_cast<double>(NotNegative(summary.free[row]))});
    }
  }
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
    struct Mean {
      double sum = 0, weights = 0;
    };
    std::vector<Mean> means(candidates.size());
    for (const ResourceWeight& resource : resources_) {
      const Symbol name = InternResource(cycle.fleet().interner(), resource.name);
      ForEachAmounts(cycle.fleet(), candidates, name, [&](std::size_t i, const Amounts& amounts) {
        const auto [allocatable, free] = amounts;
        if (allocatable == 0) return;
        means[i].sum +=
            (kFullest ? allocatable - free : free) * kMaxScore / allocatable * resource.weight;
        means[i].weights += resource.weight;
      });
    }
    for (std::size_t i = 0; i < means.size(); ++i)
      scores[i] =
          means[i].weights == 0 ? 0 : static_cast<std::int32_t>(means[i].sum / means[i].weights);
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
