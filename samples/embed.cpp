// Embeds the engine: describe a fleet, then ask where five replicas should go.
#include <iostream>
#include <string>

#include "placement/engine.hpp"

using placement::Quantity;

namespace {

placement::Node MakeNode(const std::string& cluster, const std::string& name, int cores) {
  return {.cluster = cluster,
          .name = name,
          .allocatable = {{"cpu", Quantity::FromUnits(cores)}, {"pods", Quantity::FromUnits(110)}}};
}

int Fail(const std::string& message) {
  std::cerr << message << '\n';
  return 1;
}

}  // namespace

int main() {
  const placement::Result<placement::Engine> engine = placement::Engine::Create();
  if (!engine.ok()) return Fail(engine.status().ToString());

  placement::Cache cache(engine->cache_options());
  const placement::Status status = cache.Apply({
      placement::Cluster{.name = "east"},
      placement::Cluster{.name = "west"},
      MakeNode("east", "east-1", 8),
      MakeNode("east", "east-2", 4),
      MakeNode("west", "west-1", 8),
  });
  if (!status.ok()) return Fail(status.ToString());

  const placement::Container web{.image = "web:1", .requests = {{"cpu", Quantity::FromUnits(2)}}};
  const placement::Request request{
      .workload = {.kind = "Deployment", .namespace_name = "shop", .name = "web"},
      .replicas = 5,
      .pod = placement::PodTemplate{.spec = {.containers = {web}}}};

  const placement::Decision decision = engine->Decide(cache.GetSnapshot(), request);
  if (!decision.scheduled()) return Fail(decision.failure->message);
  for (const placement::ClusterDecision& cluster : decision.clusters) {
    for (const placement::NodeDecision& node : cluster.nodes) {
      std::cout << cluster.name << '/' << node.name << ": " << node.replicas << '\n';
    }
  }
}
