// Feeds a cache from a Karmada control plane, then asks where three replicas should go.
// Usage: sample_watch [KUBECONFIG]
#include <iostream>
#include <string>

#include "placement/engine.hpp"
#include "placement/kube/live_fleet.hpp"

namespace kube = placement::kube;

namespace {

int Fail(const std::string& message) {
  std::cerr << message << '\n';
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  const auto config = kube::LoadConfig({.kubeconfig = argc > 1 ? argv[1] : ""});
  if (!config.ok()) return Fail(config.status().ToString());
  const auto client = kube::Client::Create(*config);
  if (!client.ok()) return Fail(client.status().ToString());
  const auto engine = placement::Engine::Create();
  if (!engine.ok()) return Fail(engine.status().ToString());

  // The cache stays current for as long as `fleet` lives.
  placement::Cache cache(engine->cache_options());
  const auto fleet = kube::LiveFleet::Start(cache, {.control_plane = *client});
  if (!fleet.ok()) return Fail(fleet.status().ToString());
  const placement::Status synced = (*fleet)->AwaitSync(std::chrono::seconds(30));
  if (!synced.ok()) return Fail(synced.ToString());

  const placement::Container web{.image = "web:1",
                                 .requests = {{"cpu", placement::Quantity::FromUnits(1)}}};
  const placement::Decision decision =
      engine->Decide(cache.GetSnapshot(),
                     {.workload = {.kind = "Deployment", .namespace_name = "shop", .name = "web"},
                      .replicas = 3,
                      .pod = placement::PodTemplate{.spec = {.containers = {web}}}});
  if (!decision.scheduled()) return Fail(decision.failure->message);
  for (const placement::ClusterDecision& cluster : decision.clusters) {
    std::cout << cluster.name << ": " << cluster.replicas << '\n';
  }
}
