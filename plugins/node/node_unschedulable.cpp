#include "builtin.hpp"
#include "placement/detail/tolerations.hpp"
#include "placement/plugin/node_plugin.hpp"

namespace placement {
namespace {

// Refuses cordoned nodes.
class NodeUnschedulable final : public NodeFilter {
 public:
  Verdict PreFilter(PodCycle& cycle) const override {
    return ToleratesCordon(cycle.replica.pod->spec.tolerations) ? Verdict::kSkip : Verdict::kRun;
  }

  Verdict PreFilterCluster(NodeCycle& cycle) const override {
    return cycle.cluster.has_unschedulable() ? Verdict::kRun : Verdict::kSkip;
  }

  [[nodiscard]] Interest InterestOf(const NodeCycle& /*cycle*/) const override {
    return kNodesOnly;
  }

  void Filter(const NodeCycle& /*cycle*/, const NodeBlock& nodes,
              Selection& selection) const override {
    selection.Drop(nodes.unschedulable(),
                   {.text = "node(s) were unschedulable", .resolvable = false});
  }
};

}  // namespace

void RegisterNodeUnschedulable(Registry& registry) {
  registry.node["NodeUnschedulable"] = FactoryOf<NodeUnschedulable>();
}

}  // namespace placement
