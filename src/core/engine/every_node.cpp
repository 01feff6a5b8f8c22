#include "src/core/engine/every_node.hpp"

#include <fmt/format.h>
#include <algorithm>
#include "src/core/engine/node_assigner.hpp"
#include "src/core/engine/report.hpp"

namespace placement {

detail::Addition PlaceOnEveryNode(const Evaluation& eval, Slot slot, ClusterDecision& cluster,
                                  Decision& decision) {
  const detail::ClusterData& data = eval.data.clusters[slot];
  const Replica& replica = eval.pods.In(slot).front();
  std::vector<Assessment> nodes = NodeAssigner(eval.plan(slot, 0), data, eval.splitter).Explain();
  std::ranges::sort(nodes, {}, &Assessment::name);
  detail::Addition added{slot, &replica};
  std::vector<std::string_view> full;
  for (const Assessment& node : nodes) {
    const std::optional<Slot> row = data.FindNode(node.name);
    if (!row || data.block(BlockOf(*row)).upcoming.Test(RowOf(*row))) continue;
    if (node.rejected_by.empty()) {
      cluster.nodes.push_back(
          {.name = node.name, .score = node.score, .replicas = 1, .component = replica.component});
      added.nodes.push_back(*row);
      ++added.count;
    } else if (node.rejected_by != "NodeAffinity" && node.rejected_by != "TaintToleration" &&
               node.rejected_by != "NodeName") {
      full.push_back(node.name);
    }
  }
  if (!full.empty()) {
    AddWarning(decision,
               fmt::format("its pod would stay pending on {} of the nodes of {}, such as {}",
                           full.size(), cluster.name, full.front()));
  }
  return added;
}

}  // namespace placement
