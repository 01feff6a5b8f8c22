#include "builtin.hpp"
#include "placement/plugin/cluster_plugin.hpp"

namespace placement {
namespace {

// Ranks the clusters that the workload is already on first.
class ClusterLocality final : public ClusterScorer {
 public:
  bool PreScore(Cycle& cycle, std::span<const Candidate> /*all*/) const override {
    return !cycle.request().previous.empty();
  }

  void Score(const Cycle& /*cycle*/, std::span<const Candidate> candidates,
             std::span<std::int32_t> scores) const override {
    for (std::size_t i = 0; i < candidates.size(); ++i)
      scores[i] = candidates[i].current() ? kMaxScore : 0;
  }

  // Division has its own rules about running replicas.
  [[nodiscard]] bool steers_division() const override { return false; }
};

}  // namespace

void RegisterClusterLocality(Registry& registry) {
  registry.cluster["ClusterLocality"] = FactoryOf<ClusterLocality>();
}

}  // namespace placement
