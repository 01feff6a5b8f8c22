#include "builtin.hpp"
#include "placement/detail/tolerations.hpp"
#include "placement/plugin/cluster_plugin.hpp"

namespace placement {
namespace {

std::string Spell(const TaintEntry& taint) {
  const std::string& value = taint.value.text();
  return taint.key.text() + (value.empty() ? "" : "=" + value) +
         (taint.effect == TaintEffect::kNoExecute ? ":NoExecute" : ":NoSchedule");
}

// Keeps off clusters with a taint that the placement does not tolerate. Current clusters are
// exempt, except that a fresh decision in the default profile leaves those with a NoExecute taint.
class TaintToleration final : public ClusterFilter {
 public:
  void Filter(const Cycle& cycle, const ClusterBlock& clusters,
              Selection& selection) const override {
    clusters.taints().ForEach([&](const TaintEntry& taint, const RowMask& rows) {
      if (!Bars(taint, cycle.request().placement.cluster_tolerations)) return;
      const bool empties = taint.effect == TaintEffect::kNoExecute && cycle.request().fresh &&
                           cycle.guards_running();
      selection.Drop(empties ? rows : rows & ~cycle.current(clusters.index()),
                     {"untolerated taint ", selection.explaining() ? Spell(taint) : ""});
    });
  }
};

}  // namespace

void RegisterClusterTaintToleration(Registry& registry) {
  registry.cluster["TaintToleration"] = FactoryOf<TaintToleration>();
}

}  // namespace placement
