#include "builtin.hpp"
#include "placement/detail/tolerations.hpp"
#include "placement/plugin/cluster_plugin.hpp"

namespace placement {
namespace {

// Treats a cluster that is not ready as having the taint that Karmada would soon give it.
class ClusterReady final : public ClusterFilter {
 public:
  bool PreFilter(Cycle& cycle) const override {
    return !Tolerates(cycle.request().placement.cluster_tolerations, "cluster.karmada.io/not-ready",
                      "", TaintEffect::kNoSchedule);
  }

  void Filter(const Cycle& cycle, const ClusterBlock& clusters,
              Selection& selection) const override {
    selection.Keep(clusters.flags().ready | cycle.current(clusters.index()), {"not ready"});
  }
};

}  // namespace

void RegisterClusterReady(Registry& registry) {
  registry.cluster["ClusterReady"] = FactoryOf<ClusterReady>();
}

}  // namespace placement
