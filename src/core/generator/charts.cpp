#include "src/core/generator/charts.hpp"

#include <fmt/core.h>

namespace placement::generator {
namespace {

constexpr std::int64_t kImages = 5000;

std::string ImageName(std::int64_t index) {
  return fmt::format("registry.example/app{}:1", index % kImages);
}

}  // namespace

std::string TeamOf(std::int64_t chart) { return fmt::format("team{}", chart % kMostTeams); }

ResourceQuota QuotaOfTeam(const std::string& cluster, int team) {
  return {.cluster = cluster,
          .namespace_name = TeamOf(team),
          .name = "quota",
          .hard = {{"requests.cpu", Quantity::FromUnits(100'000)}},
          .used = {{"requests.cpu", Quantity::FromUnits(10)}}};
}

void AddNodeDetail(Node& node, Random& random) {
  for (int i = 0; i < 15; ++i)
    node.labels.emplace(fmt::format("example.com/id{}", i), fmt::format("{}-{}", node.name, i));
  for (int i = 0; i < 31; ++i) {
    node.labels.emplace(fmt::format("feature.example.com/f{}", i),
                        fmt::format("v{}", random.Between(0, i % 6)));
  }
  // One from each hundred, so that none comes twice.
  for (std::int64_t first = 0; first < kImages; first += 100) {
    const std::int64_t image = first + random.Between(0, 99);
    node.images.push_back({ImageName(image), 100'000'000 + image});
  }
}

void DressAsChart(const std::string& name, std::int64_t chart, Labels& labels, PodSpec& spec) {
  // The first clause of each selector is one that every chart has.
  const LabelSelector own{.match_labels = {{"app.kubernetes.io/component", "server"},
                                           {"app.kubernetes.io/instance", name}}};
  labels = own.match_labels;
  labels.insert({{"app.kubernetes.io/managed-by", "Helm"}, {"env", "prod"}});
  spec.containers.front().image = ImageName(chart);
  if (const std::int64_t kind = chart % 10; kind < 2) {
    spec.pod_anti_affinity.required = {{std::string(kHostnameLabel), own}};
  } else if (kind < 6) {
    spec.pod_anti_affinity.preferred = {
        {.topology_key = std::string(kHostnameLabel), .selector = own, .weight = 100}};
  } else if (kind < 8) {
    spec.topology_spread = {{.topology_key = std::string(kZoneLabel), .selector = own}};
  }
}

}  // namespace placement::generator
