#include "cache/room/node_template.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <tuple>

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

// A node that has just joined may lack its DaemonSets' pods, so this is the one that has the most
// of them among the first few by name.
Slot SampleOf(const ClusterData& cluster, const NodeSet& nodes) {
  constexpr std::size_t kCandidates = 3;
  std::map<std::string_view, Slot> first;
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const NodeBlockData& block = cluster.block(index);
    for (std::size_t rank = 0, left = std::min(kCandidates, nodes[index].count()); left > 0;
         ++rank) {
      const std::size_t row = block.order->row_at[rank];
      if (!nodes[index].Test(row)) continue;
      first.emplace(block.name(row), SlotAt(index, row));
      --left;
    }
  }
  while (first.size() > kCandidates) first.erase(std::prev(first.end()));
  return std::ranges::max_element(first, {},
                                  [&](const auto& entry) {
                                    return std::ranges::count_if(
                                        cluster.row(entry.second).residents,
                                        [](const Cow<Resident>& pod) { return IsPerNode(*pod); });
                                  })
      ->second;
}

std::vector<Taint> CommonTaintsOf(const ClusterData& cluster, const NodeSet& nodes) {
  std::map<std::tuple<std::string, std::string, TaintEffect>, std::size_t> counts;
  std::size_t all = 0;
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    all += nodes[index].count();
    cluster.block(index).taints.OrDefault().ForEach([&](const TaintEntry& it, const RowMask& rows) {
      counts[{it.key.text(), it.value.text(), it.effect}] += (rows & nodes[index]).count();
    });
  }
  std::vector<Taint> taints;
  for (const auto& [taint, count] : counts) {
    const auto& [key, value, effect] = taint;
    if (2 * count >= all && !IsConditionTaint(key)) taints.push_back({key, value, effect});
  }
  return taints;
}

std::string_view ValueOf(const LabelSet& labels, std::string_view key) {
  for (const LabelSet::Label& each : labels.all()) {
    if (each.key.text() == key) return each.value.text();
  }
  return {};
}

}  // namespace

bool IsConditionTaint(std::string_view key) {
  return key.starts_with("node.kubernetes.io/") ||
         key.starts_with("node.cloudprovider.kubernetes.io/") ||
         key.ends_with("ClusterAutoscaler") || key.ends_with("/uninitialized") ||
         key.starts_with("karpenter.sh/");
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
  // The order of a node's residents is that of loading.
  std::ranges::sort(fresh.pods, {}, [](const PodTemplate& pod) {
    return std::tie(pod.namespace_name, pod.labels, pod.spec.containers.front().requests);
  });
  return fresh;
}

NodeTemplate TemplateOf(const ClusterData& cluster, const NodeSet& nodes,
                        const Interner& interner) {
  const Slot sample = SampleOf(cluster, nodes);
  NodeTemplate fresh = TemplateLike(cluster, sample, interner);
  fresh.node.taints = CommonTaintsOf(cluster, nodes);
  const NodeRecord& record = *cluster.row(sample).node;
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    if (nodes[index].empty()) continue;
    const NodeBlockData& block = cluster.block(index);
    for (const auto& [key, value] : record.labels.all()) {
      if (!(nodes[index] & ~block.labels.OrDefault().Rows({key, value})).empty())
        fresh.node.labels.erase(key.text());
    }
    for (const auto& [resource, amount] : record.allocatable) {
      const ResourceColumns& columns = block.resources.Find(resource);
      std::int64_t least = amount;
      nodes[index].ForEach(
          [&](std::size_t row) { least = std::min(least, columns.allocatable[row]); });
      Quantity& offered = fresh.node.allocatable[resource.text()];
      offered = std::min(offered, Quantity::Of(resource.text(), least));
    }
  }
  return fresh;
}

std::optional<double> ListedPriceOf(const LabelSet& labels, const CacheOptions& options) {
  std::optional<double> price;
  std::size_t most_labels = 0;
  for (const PriceTable& table : options.price_tables) {
    const auto has = [&](const auto& label) {
      return ValueOf(labels, label.first) == label.second;
    };
    const auto found = table.hourly.find(ValueOf(labels, kInstanceTypeLabel));
    if (found == table.hourly.end() || !std::ranges::all_of(table.node_selector, has) ||
        (price && table.node_selector.size() <= most_labels))
      continue;
    price = found->second;
    most_labels = table.node_selector.size();
  }
  return price;
}

bool IsControlPlane(const NodeRecord& node) {
  return std::ranges::any_of(node.labels.all(), [](const LabelSet::Label& each) {
    return each.key.text() == "node-role.kubernetes.io/control-plane" ||
           each.key.text() == "node-role.kubernetes.io/master";
  });
}

}  // namespace placement::detail
