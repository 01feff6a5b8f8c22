#include "src/core/generator/generator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "src/core/generator/charts.hpp"

namespace placement::generator {
namespace {

constexpr std::int64_t kPodsPerNode = 110;

struct Size {
  std::int64_t millicpu = 0;
  std::int64_t mebibytes = 0;
  std::int64_t pods = 0;

  Size& operator+=(const Size& other) {
    millicpu += other.millicpu;
    mebibytes += other.mebibytes;
    pods += other.pods;
    return *this;
  }
};

ResourceList ToResources(const Size& size) {
  ResourceList resources;
  resources.emplace(kCpu, Quantity::FromMillis(size.millicpu));
  resources.emplace(kMemory, Quantity::FromUnits(size.mebibytes << 20));
  if (size.pods > 0) resources.emplace(kPods, Quantity::FromUnits(size.pods));
  return resources;
}

Container ContainerOf(const Size& size) {
  return {.image = "app:1", .requests = ToResources({size.millicpu, size.mebibytes})};
}

// Each cluster has one of the positive streams.
Random StreamOf(const GeneratorOptions& options, int stream) {
  return Random(Random(options.seed).Bits() + static_cast<std::uint64_t>(stream));
}

// A stock cluster serves about sixty kinds in twenty groups.
std::vector<ApiResource> StockApis() {
  std::vector<ApiResource> apis = {{"v1", "Pod"}, {"apps/v1", "Deployment"}};
  for (int kind = 0; kind < 57; ++kind) {
    apis.push_back({fmt::format("group{}.example.com/v1", kind / 3), fmt::format("Kind{}", kind)});
  }
  return apis;
}

Cluster MakeCluster(const GeneratorOptions& options, int index, Random& random) {
  Cluster cluster{.name = ClusterName(index), .apis = StockApis()};
  cluster.labels["env"] = random.Percent(75) ? "prod" : "staging";
  cluster.labels["tier"] = random.OneOf({"core", "edge", "burst"});
  cluster.provider = random.OneOf({"aws", "gcp", "onprem"});
  cluster.region = RegionName(index % options.regions);
  for (const char* zone : {"-a", "-b", "-c"}) cluster.zones.push_back(cluster.region + zone);
  return cluster;
}

ResourceSummary InventSummary(const Cluster& cluster, Random& random) {
  const std::int64_t nodes =
      cluster.provider == "onprem" ? random.Between(20, 50) : random.Between(100, 500);
  const std::int64_t percent = random.Between(20, 90);
  const Size total{nodes * 32'000, nodes * 131'072, nodes * kPodsPerNode};
  const Size used{total.millicpu * percent / 100, total.mebibytes * percent / 100,
                  total.pods * percent / 100};
  return {.allocatable = ToResources(total), .allocated = ToResources(used)};
}

Size NodeSize(Random& random) {
  const std::int64_t cores = random.OneOf({16, 32, 64, 96});
  const std::int64_t gibibytes = cores * random.OneOf({2, 4, 8});
  // The system keeps a little of each for itself.
  return {cores * 1000 - 10 * random.Between(0, 19), gibibytes * 1024 - random.Between(0, 1023),
          kPodsPerNode};
}

Node MakeNode(const Cluster& cluster, int index, const Size& size, Random& random) {
  Node node{.cluster = cluster.name,
            .name = fmt::format("{}-node{:05}", cluster.name, index),
            .allocatable = ToResources(size)};
  node.labels.emplace(kHostnameLabel, node.name);
  node.labels.emplace(kZoneLabel, cluster.zones[static_cast<std::size_t>(index % 3)]);
  node.labels.emplace(kArchLabel, random.Percent(67) ? "amd64" : "arm64");
  node.labels.emplace("pool", fmt::format("pool{}", index % 8));
  if (index % 10 == 9) node.taints.push_back({"spot", "true", TaintEffect::kNoSchedule});
  return node;
}

Pod MakePod(const Node& node, int index, const Size& size, Random& random) {
  Pod pod{.cluster = node.cluster, .name = fmt::format("{}-pod{}", node.name, index)};
  pod.labels.emplace("app", fmt::format("old{}", random.Between(0, 499)));
  pod.spec.containers.push_back(ContainerOf(size));
  pod.spec.node_name = node.name;
  return pod;
}

// Three pods in a row are of one chart. They are on nodes in a row, and so in different zones.
std::int64_t ChartOf(int nodes, int node, int pod) {
  return (std::int64_t{pod} * nodes + node) / 3;
}

void MakeRealistic(std::int64_t chart, Random& random, Pod& pod) {
  constexpr std::int64_t kStartOf2026 = 1'767'225'600;
  DressAsChart(fmt::format("old{}", chart), chart, pod.labels, pod.spec);
  pod.labels.emplace("pod-template-hash", fmt::format("{:x}", chart * 2'654'435'761 % UINT32_MAX));
  pod.namespace_name = TeamOf(chart);
  pod.spec.priority = static_cast<std::int32_t>(chart % 3 * 100);
  pod.started = kStartOf2026 + random.Between(0, 3599);
}

int QuotasOf(const GeneratorOptions& options, int nodes) {
  const std::int64_t charts = (std::int64_t{nodes} * options.pods_per_node + 2) / 3;
  return options.realistic ? static_cast<int>(std::min<std::int64_t>(charts, kMostTeams)) : 0;
}

// Gives the cluster's nodes, pods and quotas to `sink`, and returns their sums unless it stops.
std::optional<ResourceSummary> StreamMembers(const GeneratorOptions& options,
                                             const Cluster& cluster, int nodes, Random& random,
                                             const MemberSink& sink) {
  Size total;
  Size used;
  for (int n = 0; n < nodes; ++n) {
    const Size size = NodeSize(random);
    Node node = MakeNode(cluster, n, size, random);
    if (options.realistic) AddNodeDetail(node, random);
    total += size;
    if (!sink(node)) return std::nullopt;
    for (int p = 0; p < options.pods_per_node; ++p) {
      const Size need{
          10 * random.Between<std::int64_t>(10, size.millicpu / options.pods_per_node / 10),
          16 * random.Between<std::int64_t>(8, size.mebibytes / options.pods_per_node / 16), 1};
      used += need;
      Pod pod = MakePod(node, p, need, random);
      if (options.realistic) MakeRealistic(ChartOf(nodes, n, p), random, pod);
      if (!sink(std::move(pod))) return std::nullopt;
    }
  }
  for (int team = 0; team < QuotasOf(options, nodes); ++team) {
    if (!sink(QuotaOfTeam(cluster.name, team))) return std::nullopt;
  }
  return ResourceSummary{.allocatable = ToResources(total), .allocated = ToResources(used)};
}

Division PickDivision(const RequestMix& mix, Random& random) {
  int draw =
      random.Between(1, mix.dynamic_weight + mix.aggregated + mix.duplicated + mix.static_weight);
  for (const auto& [odds, division] : {std::pair{mix.dynamic_weight, Division::kDynamicWeight},
                                       std::pair{mix.aggregated, Division::kAggregated},
                                       std::pair{mix.duplicated, Division::kDuplicated}}) {
    draw -= odds;
    if (draw <= 0) return division;
  }
  return Division::kStaticWeight;
}

void AddStaticWeights(int clusters, Random& random, Placement& placement) {
  std::vector<std::string>& names = placement.cluster_affinity.emplace().cluster_names;
  for (int draws = 0; draws < 4; ++draws) {
    const std::string name = ClusterName(random.Between(0, clusters - 1));
    if (std::ranges::count(names, name) > 0) continue;
    names.push_back(name);
    placement.static_weights.push_back({{.cluster_names = {name}}, random.Between(1, 5)});
  }
}

Placement MakePlacement(const GeneratorOptions& options, Random& random) {
  Placement placement{.division = PickDivision(options.mix, random)};
  if (placement.division == Division::kStaticWeight) {
    AddStaticWeights(options.clusters, random, placement);
    return placement;
  }
  if (random.Percent(options.mix.production_percent)) {
    placement.cluster_affinity.emplace().label_selector.match_labels.emplace("env", "prod");
  }
  const bool spread =
      placement.division == Division::kDuplicated || random.Percent(options.mix.spread_percent);
  if (spread && options.clusters > 1) {
    placement.spread_constraints.push_back({.min_groups = 2, .max_groups = 3});
  }
  return placement;
}

PodTemplate MakeTemplate(const std::string& app, const RequestMix& mix, Random& random) {
  PodTemplate pod;
  pod.labels.emplace("app", app);
  pod.spec.containers.push_back(
      ContainerOf({10 * random.Between(10, 199), 16 * random.Between(8, 255)}));
  if (!random.Percent(mix.node_claim_percent)) return pod;
  if (random.Percent(50)) {
    pod.spec.node_selector.emplace(kArchLabel, "amd64");
  } else {
    pod.spec.tolerations.push_back({.key = "spot", .any_value = true});
  }
  return pod;
}

}  // namespace

std::string ClusterName(int index) { return fmt::format("member{}", index); }

std::string RegionName(int index) { return fmt::format("region{}", index); }

ChangeBatch GenerateCluster(const GeneratorOptions& options, int index) {
  ChangeBatch changes(1);  // The cluster goes first, once its summary is known.
  changes.reserve(1 + static_cast<std::size_t>(options.NodesOf(index)) *
                          static_cast<std::size_t>(1 + options.pods_per_node));
  std::optional<Cluster> cluster = StreamCluster(options, index, [&](Change&& member) {
    changes.push_back(std::move(member));
    return true;
  });
  if (cluster) changes.front() = *std::move(cluster);
  return changes;
}

std::optional<Cluster> StreamCluster(const GeneratorOptions& options, int index,
                                     const MemberSink& sink) {
  Random random = StreamOf(options, index + 1);
  Cluster cluster = MakeCluster(options, index, random);
  const int nodes = options.NodesOf(index);
  cluster.summary = nodes > 0 ? StreamMembers(options, cluster, nodes, random, sink)
                              : InventSummary(cluster, random);
  if (!cluster.summary) return std::nullopt;
  return cluster;
}

Random RequestDraws(const GeneratorOptions& options) { return StreamOf(options, 0); }

Random BindingDraws(const GeneratorOptions& options) { return StreamOf(options, -1); }

Request DrawRequest(const GeneratorOptions& options, Random& random, int index,
                    std::string_view prefix) {
  Request request;
  request.workload = {"apps/v1", "Deployment", "default", fmt::format("{}{}", prefix, index)};
  request.uid = fmt::format("{:016x}", random.Bits());
  request.replicas = random.Between(options.mix.min_replicas, options.mix.max_replicas);
  request.pod = MakeTemplate(request.workload.name, options.mix, random);
  request.placement = MakePlacement(options, random);
  if (options.realistic) {
    request.workload.namespace_name = TeamOf(index);
    DressAsChart(request.workload.name, index, request.pod->labels, request.pod->spec);
  }
  return request;
}

std::vector<Request> GenerateRequests(const GeneratorOptions& options, int count) {
  Random random = RequestDraws(options);
  std::vector<Request> requests;
  requests.reserve(static_cast<std::size_t>(count));
  for (int index = 0; index < count; ++index) {
    requests.push_back(DrawRequest(options, random, index));
  }
  return requests;
}

}  // namespace placement::generator
