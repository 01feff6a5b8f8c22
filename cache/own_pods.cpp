#include "cache/own_pods.hpp"

#include <algorithm>

namespace placement::detail {

std::vector<PodOnNode> OwnPods(const ClusterData& cluster, const Origin& origin, SymbolId space) {
  std::vector<Slot> nodes;
  cluster.pods().ForEachClass(origin.selector.value_or(Selector()),
                              [&](const PodClass& pods, std::span<const Slot> on) {
                                if (pods.namespace_name == space)
                                  nodes.insert(nodes.end(), on.begin(), on.end());
                              });
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  std::vector<PodOnNode> found;
  for (const Slot node : nodes) {
    for (const Cow<Resident>& pod : cluster.row(node).residents) {
      if (pod->is_pod && !pod->pod_class->terminating && pod->pod_class->namespace_name == space &&
          origin.Owns(*pod)) {
        found.push_back({node, pod});
      }
    }
  }
  return found;
}

}  // namespace placement::detail
