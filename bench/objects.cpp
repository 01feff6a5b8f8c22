#include "bench/objects.hpp"

#include <utility>

#include "bench/suite.hpp"

namespace placement::bench {

ResourceList Amounts(std::int64_t millicores, std::int64_t mebibytes) {
  return {{std::string(kCpu), Quantity::FromMillis(millicores)},
          {std::string(kMemory), Quantity::FromUnits(mebibytes << 20)}};
}

PodTemplate PodOf(std::int64_t millicores, std::int64_t mebibytes) {
  return {.spec = {.containers = {{.image = "app:1", .requests = Amounts(millicores, mebibytes)}}}};
}

void AllowOnePerNode(PodTemplate& pod) {
  pod.spec.pod_anti_affinity.required = {
      {std::string(kHostnameLabel), LabelSelector{.match_labels = pod.labels}}};
}

Pod ReplicaOn(const Node& node, std::int64_t app, ResourceList requests) {
  const std::string name = "app" + std::to_string(app);
  PodTemplate pod{.labels = {{"app", name}},
                  .spec = {.containers = {{.requests = std::move(requests)}}}};
  pod.spec.node_name = node.name;
  if (app % 5 == 0) AllowOnePerNode(pod);
  return {.cluster = node.cluster,
          .name = name + '-' + node.name,
          .labels = std::move(pod.labels),
          .spec = std::move(pod.spec),
          .controller = {"apps/v1", "Deployment", name}};
}

NodeGroupInfo GroupOf(std::string cluster, std::string name, int cores, std::int32_t max_size) {
  NodeGroupInfo group{.cluster = std::move(cluster),
                      .name = std::move(name),
                      .max_size = max_size,
                      .fresh = {.pods = {PodOf(200, 256)}}};
  group.node_selector = group.fresh.node.labels = {{"pool", group.name}};
  group.fresh.node.allocatable = Amounts(cores * 1000, cores * 4096);
  group.fresh.node.allocatable.emplace(kPods, Quantity::FromUnits(110));
  return group;
}

ChangeBatch FullCluster(const GeneratorOptions& fleet, int index) {
  ChangeBatch changes = GenerateCluster(fleet, index);
  std::int64_t millicpu_each = 0;
  std::int32_t count = 0;
  for (Change& change : changes) {
    if (const Node* node = std::get_if<Node>(&change)) {
      millicpu_each = node->allocatable.find(kCpu)->second.millis() / fleet.pods_per_node;
    } else if (Pod* pod = std::get_if<Pod>(&change)) {
      pod->spec.containers.front().requests.find(kCpu)->second =
          Quantity::FromMillis(millicpu_each);
      pod->spec.priority = count++ * 7 % 10;
      pod->started = count;
    }
  }
  return changes;
}

std::shared_ptr<Scheduler> LoadScheduler(const GeneratorOptions& fleet, int threads) {
  Result<std::unique_ptr<Scheduler>> scheduler =
      Scheduler::Create({.engine = {.threads = threads}});
  ExpectOk(scheduler.status());
  for (int index = 0; index < fleet.clusters; ++index) {
    ExpectOk((*scheduler)->cache().Apply(GenerateCluster(fleet, index)));
  }
  return *std::move(scheduler);
}

}  // namespace placement::bench
