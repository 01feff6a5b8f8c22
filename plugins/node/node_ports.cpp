#include "builtin.hpp"
#include "placement/plugin/node_plugin.hpp"

namespace placement {
namespace {

// Refuses nodes where one of the pod's host ports is claimed.
class NodePorts final : public NodeFilter {
 public:
  Verdict PreFilter(PodCycle& cycle) const override {
    return cycle.replica.pod_class->ports.empty() ? Verdict::kSkip : Verdict::kRun;
  }

  // A replica closes only its own node, but that makes ports what runs out rather than a standing
  // rule, which is how a shortage should name them.
  Verdict PreFilterCluster(NodeCycle& /*cycle*/) const override { return Verdict::kRunCoupled; }
  Reach AddReplica(NodeCycle& /*cycle*/, Slot /*node*/) const override { return Reach::kNode; }

  [[nodiscard]] std::optional<Reach> ReachOf(const NodeCycle& /*cycle*/,
                                             const PodClass& pod) const override {
    return pod.ports.empty() ? std::nullopt : std::optional(Reach::kNode);
  }

  void Filter(const NodeCycle& cycle, const NodeBlock& nodes, Selection& selection) const override {
    for (const HostPort& wanted : cycle.replica.pod_class->ports) {
      nodes.ports().ForEach(wanted.port, [&](const PortEntry& claimed, const RowMask& rows) {
        if (claimed.protocol == wanted.protocol &&
            (!claimed.address || !wanted.address || claimed.address == wanted.address)) {
          selection.Drop(rows, {"node(s) didn't have free ports for the requested pod ports"});
        }
      });
    }
  }
};

}  // namespace

void RegisterNodePorts(Registry& registry) { registry.node["NodePorts"] = FactoryOf<NodePorts>(); }

}  // namespace placement
