#include "builtin.hpp"
#include "placement/plugin/cluster_plugin.hpp"

namespace placement {
namespace {

// Keeps to clusters that match the affinity in force, or one of its overflow affinities.
class ClusterAffinityFilter final : public ClusterFilter {
 public:
  bool PreFilter(Cycle& cycle) const override {
    if (cycle.affinity() == nullptr) return false;
    Matchers& matchers = cycle.state().Put(Matchers{});
    matchers.any_of.emplace_back(*cycle.affinity(), cycle.fleet());
    for (const NamedAffinity& tier : cycle.overflow())
      matchers.any_of.emplace_back(tier.affinity, cycle.fleet());
    return true;
  }

  void Filter(const Cycle& cycle, const ClusterBlock& clusters,
              Selection& selection) const override {
    RowMask matched;
    for (const ClusterMatcher& matcher : cycle.state().Get<Matchers>().any_of) {
      matched |= matcher.Select(clusters, selection.live());
    }
    selection.Keep(matched, {"outside the cluster affinity"});
  }

 private:
  struct Matchers {
    std::vector<ClusterMatcher> any_of;
  };
};

}  // namespace

void RegisterClusterAffinity(Registry& registry) {
  registry.cluster["ClusterAffinity"] = FactoryOf<ClusterAffinityFilter>();
}

}  // namespace placement
