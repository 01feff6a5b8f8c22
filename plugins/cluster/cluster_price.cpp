#include <algorithm>
#include <cmath>

#include "builtin.hpp"
#include "placement/plugin/cluster_plugin.hpp"

namespace placement {
namespace {

// Scores a cluster by the cheapest candidate's price over its own, and 0 if it has none.
class ClusterPrice final : public ClusterScorer {
 public:
  bool PreScore(Cycle& cycle, std::span<const Candidate> all) const override {
    double least = HUGE_VAL;
    for (const Candidate& each : all)
      least = std::min(least, PriceOf(cycle, each).value_or(HUGE_VAL));
    cycle.state().Put(Cheapest{least});
    return least != HUGE_VAL;
  }

  void Score(const Cycle& cycle, std::span<const Candidate> candidates,
             std::span<std::int32_t> scores) const override {
    const double least = cycle.state().Get<Cheapest>().price;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      if (const std::optional<double> price = PriceOf(cycle, candidates[i])) {
        scores[i] =
            *price <= least
                ? kMaxScore
                : std::clamp(static_cast<std::int32_t>(std::lround(kMaxScore * least / *price)), 1,
                             kMaxScore - 1);
      }
    }
  }

 private:
  struct Cheapest {
    double price = 0;
  };

  static std::optional<double> PriceOf(const Cycle& cycle, const Candidate& candidate) {
    return cycle.fleet().cluster(candidate.slot).HourlyPriceOf(cycle.ReplicasIn(candidate.slot));
  }
};

}  // namespace

void RegisterClusterPrice(Registry& registry) {
  registry.cluster["ClusterPrice"] = FactoryOf<ClusterPrice>();
}

}  // namespace placement
