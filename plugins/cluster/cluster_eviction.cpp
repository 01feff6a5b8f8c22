#include "builtin.hpp"
#include "placement/plugin/cluster_plugin.hpp"

namespace placement {
namespace {

// Leaves out the clusters that the workload is being evicted from.
class ClusterEviction final : public ClusterFilter {
 public:
  bool PreFilter(Cycle& cycle) const override {
    const std::vector<std::string>& names = cycle.request().evicting_from;
    if (names.empty()) return false;
    cycle.state().Put(Leaving{ClusterMatcher({.cluster_names = names}, cycle.fleet())});
    return true;
  }

  void Filter(const Cycle& cycle, const ClusterBlock& clusters,
              Selection& selection) const override {
    selection.Drop(cycle.state().Get<Leaving>().matcher.Select(clusters, selection.live()),
                   {"being evicted from"});
  }

 private:
  struct Leaving {
    ClusterMatcher matcher;
  };
};

}  // namespace

void RegisterClusterEviction(Registry& registry) {
  registry.cluster["ClusterEviction"] = FactoryOf<ClusterEviction>();
}

}  // namespace placement
