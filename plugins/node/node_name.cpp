#include "builtin.hpp"
#include "placement/plugin/node_plugin.hpp"

namespace placement {
namespace {

// Keeps a pod with spec.nodeName to that node.
class NodeName final : public NodeFilter {
 public:
  Verdict PreFilter(PodCycle& cycle) const override {
    return cycle.replica.pod->spec.node_name.empty() ? Verdict::kSkip : Verdict::kRun;
  }

  [[nodiscard]] Interest InterestOf(const NodeCycle& /*cycle*/) const override {
    return kNodesOnly;
  }

  void Filter(const NodeCycle& cycle, const NodeBlock& nodes, Selection& selection) const override {
    selection.Keep(nodes.Named(cycle.replica.pod->spec.node_name),
                   {.text = "node(s) didn't match the requested node name", .resolvable = false});
  }
};

}  // namespace

void RegisterNodeName(Registry& registry) { registry.node["NodeName"] = FactoryOf<NodeName>(); }

}  // namespace placement
