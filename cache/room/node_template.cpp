#include "cache/room/node_template.hpp"

#include <string>

namespace placement::detail {
namespace {

PodTemplate DaemonLike(const Resident& pod, const Interner& interner) {
  Container container;
  ForEachRequest(pod, interner, [&](const Symbol& resource, std::int64_t amount) {
    if (resource != interner.pods())
      container.requests[resource.text()] = Quantity::Of(resource.text(), amount);
  });
  for (const HostPort& port : pod.pod_class->ports) {
    container.ports.push_back(
        {port.port, port.port, port.protocol, port.address ? port.address.text() : ""});
  }
  return {pod.pod_class->labels.ToLabels(),
          {.containers = {std::move(container)}, .priority = pod.pod_class->priority},
          pod.pod_class->namespace_name.text()};
}

}  // namespace

bool IsConditionTaint(std::string_view key) {
  return key.starts_with("node.kubernetes.io/") ||
         key.starts_with("node.cloudprovider.kubernetes.io/") ||
         key.ends_with("ClusterAutoscaler") || key.starts_with("karpenter.sh/");
}

NodeTemplate TemplateLike(const ClusterData& cluster, Slot node, const Interner& interner) {
  const NodeRow& row = cluster.row(node);
  NodeTemplate fresh{.node = {.labels = row.node->labels.ToLabels()}};
  fresh.node.labels.erase(std::string(kHostnameLabel));
  for (const TaintRecord& taint : row.node->taints) {
    if (!IsConditionTaint(taint.key.text()))
      fresh.node.taints.push_back({taint.key.text(), taint.value.text(), taint.effect});
  }
  for (const auto& [resource, amount] : row.node->allocatable)
    fresh.node.allocatable[resource.text()] = Quantity::Of(resource.text(), amount);
  fresh.node.capacity = {{std::string(kCpu), Quantity::FromMillis(row.node->cpu_capacity)},
                         {std::string(kMemory), Quantity::FromUnits(row.node->memory_capacity)}};
  for (const Cow<Resident>& pod : row.residents) {
    if (IsPerNode(*pod) && !pod->pod_class->terminating)
      fresh.pods.push_back(DaemonLike(*pod, interner));
  }
  return fresh;
}

}  // namespace placement::detail
