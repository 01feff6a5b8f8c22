#include <algorithm>

#include "builtin.hpp"
#include "common/resource_weights.hpp"
#include "placement/plugin/cluster_plugin.hpp"

namespace placement {
namespace {

// Sums the weights of the terms that a cluster matches. The best candidate scores 100.
class PreferredClusterAffinity final : public ClusterScorer {
 public:
  explicit PreferredClusterAffinity(PreferredClusterAffinityArgs args) : args_(std::move(args)) {}

  static Status Check(const PreferredClusterAffinityArgs& args) {
    if (args.terms.empty()) return Status::Invalid("terms", "needs at least one entry");
    for (std::size_t i = 0; i < args.terms.size(); ++i) {
      Status status = CheckWeight("weight", args.terms[i].weight);
      if (status.ok())
        status = placement::Validate(Placement{.cluster_affinity = args.terms[i].preference});
      if (!status.ok()) return status.Under("terms[" + std::to_string(i) + "]");
    }
    return {};
  }

  bool PreScore(Cycle& cycle, std::span<const Candidate> /*all*/) const override {
    const FleetView& fleet = cycle.fleet();
    Sums& sums =
        cycle.state().Put(Sums{std::vector<std::int32_t>(fleet.block_count() * kBlockRows)});
    for (const PreferredClusterAffinityArgs::Term& term : args_.terms) {
      const ClusterMatcher matcher(term.preference, fleet);
      for (std::size_t index = 0; index < fleet.block_count(); ++index) {
        const ClusterBlock block = fleet.block(index);
        matcher.Select(block, block.flags().present).ForEach([&](std::size_t row) {
          sums.by_slot[SlotAt(index, row)] += term.weight;
        });
      }
    }
    return true;
  }

  void Score(const Cycle& cycle, std::span<const Candidate> candidates,
             std::span<std::int32_t> scores) const override {
    const auto& sums = cycle.state().Get<Sums>();
    for (std::size_t i = 0; i < candidates.size(); ++i)
      scores[i] = sums.by_slot[candidates[i].slot];
  }

  void NormalizeScore(const Cycle& /*cycle*/, std::span<std::int32_t> scores) const override {
    const std::int64_t best = std::max(std::ranges::max(scores), 1);
    for (std::int32_t& score : scores)
      score = static_cast<std::int32_t>(std::int64_t{score} * kMaxScore / best);
  }

 private:
  struct Sums {
    std::vector<std::int32_t> by_slot;
  };

  PreferredClusterAffinityArgs args_;
};

}  // namespace

void RegisterPreferredClusterAffinity(Registry& registry) {
  registry.cluster["PreferredClusterAffinity"] =
      FactoryOf<PreferredClusterAffinity, PreferredClusterAffinityArgs>();
}

}  // namespace placement
