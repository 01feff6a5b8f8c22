#include <memory>

#include "bench/objects.hpp"
#include "bench/suite.hpp"
#include "placement/whatif.hpp"
#include "src/core/generator/bindings.hpp"

namespace placement::bench {
namespace {

Suite::Timed TimeWhatIf(const std::shared_ptr<World>& world, const WhatIfOptions& options) {
  return [world, options](benchmark::State& state) {
    while (state.KeepRunning()) {
      const Result<WhatIfResult> result =
          WhatIf(world->engine, world->cache.GetSnapshot(), options);
      ExpectOk(result.status());
      std::size_t listed = result->main.bindings.size();
      for (const Scenario& scenario : result->each) listed += scenario.bindings.size();
      Expect(listed > 0, "nothing moved");
      state.counters["listed"] = static_cast<double>(listed);
    }
  };
}

Suite::Timed PrepareWhatIf(const GeneratorOptions& fleet, int bindings,
                           const WhatIfOptions& options) {
  const auto world = std::make_shared<World>(GeneratorOptions{.clusters = 0}, EngineOptions());
  const Result<generator::BoundFleet> bound =
      generator::BoundFleet::Create(fleet, {.count = bindings});
  ExpectOk(bound.status());
  ExpectOk(bound->Fill(world->cache));
  return TimeWhatIf(world, options);
}

// One cluster without Karmada. A node has `pods` pods, each of another Deployment of 50 replicas.
// One Deployment in five keeps its pods on different nodes.
Suite::Timed PrepareLosingEachNode(int nodes, int pods) {
  const auto world = std::make_shared<World>(
      GeneratorOptions{.clusters = 1, .nodes_per_cluster = nodes, .pods_per_node = 0},
      EngineOptions());
  constexpr int kReplicas = 50;
  ChangeBatch batch;
  int index = 0;
  StreamFleet({.clusters = 1, .nodes_per_cluster = nodes, .pods_per_node = 0},
              [&](const ChangeBatch& fleet) {
                for (const Change& change : fleet) {
                  const auto* node = std::get_if<Node>(&change);
                  if (node == nullptr || !node->taints.empty() || node->unschedulable) continue;
                  for (int i = 0; i < pods; ++i) {
                    const int app = index / kReplicas * pods + i;
                    batch.emplace_back(
                        ReplicaOn(*node, app, {{"cpu", Quantity::FromMillis(100 + app % 4 * 50)}}));
                  }
                  ++index;
                }
              });
  ExpectOk(world->cache.Apply(batch));
  return TimeWhatIf(world, {.each_nodes = std::string(kHostnameLabel)});
}

}  // namespace

void AddWhatIfCases(Suite& suite) {
  const auto add = [&](const std::string& name, const WhatIfOptions& options) {
    suite.Add(name + "/small/all-threads", [=] {
      return PrepareWhatIf({.clusters = 12, .nodes_per_cluster = 50, .pods_per_node = 2}, 50,
                           options);
    });
    suite.Add(name + "/50k-nodes/all-threads", [=] {
      return PrepareWhatIf({.clusters = 100, .nodes_per_cluster = 500, .pods_per_node = 4}, 10'000,
                           options);
    });
  };
  add("LoseEachCluster", {.each = Loss::Field::kCluster});
  add("Rebalance", {.rebalance = true});
  suite.Add("LoseEachNode/small/all-threads", [] { return PrepareLosingEachNode(100, 4); });
  suite.Add("LoseEachNode/5k-nodes/all-threads", [] { return PrepareLosingEachNode(5'000, 10); });
  suite.Add("LoseEachNode/5k-nodes-150k-pods/all-threads",
            [] { return PrepareLosingEachNode(5'000, 30); });
}

}  // namespace placement::bench
