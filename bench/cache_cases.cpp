// Loading a fleet, changing it and taking snapshots of it.

#include <memory>
#include <utility>
#include <variant>
#include <vector>

#include "bench/suite.hpp"
#include "src/generator/random.hpp"

namespace placement::bench {
namespace {

// Only the cache's own work is timed, not making the objects or freeing the fleet.
Suite::Timed PrepareLoad(const GeneratorOptions& fleet) {
  const Result<Engine> engine = Engine::Create();
  ExpectOk(engine.status());
  return [fleet, options = engine->cache_options()](benchmark::State& state) {
    std::int64_t objects = 0;
    while (state.KeepRunning()) {
      state.PauseTiming();
      {
        Cache cache(options);
        for (int index = 0; index < fleet.clusters; ++index) {
          const ChangeBatch changes = GenerateCluster(fleet, index);
          objects += std::ssize(changes);
          state.ResumeTiming();
          ExpectOk(cache.Apply(changes));
          state.PauseTiming();
        }
        Expect(std::cmp_equal(cache.GetSnapshot().cluster_count(), fleet.clusters),
               "clusters are missing");
      }
      state.ResumeTiming();
    }
    state.SetItemsProcessed(objects);
  };
}

Suite::Timed PrepareSnapshot(const GeneratorOptions& fleet) {
  return [world = std::make_shared<World>(fleet, EngineOptions{})](benchmark::State& state) {
    while (state.KeepRunning()) benchmark::DoNotOptimize(world->cache.GetSnapshot());
  };
}

void Alter(Node& node) { node.allocatable.find(kCpu)->second += Quantity::FromUnits(1); }

void Alter(Pod& pod) {
  pod.spec.containers.front().requests.find(kCpu)->second += Quantity::FromMillis(10);
}

// Objects from all over the fleet, altered and then as they were, so that each is a real change.
template <typename Object>
ChangeBatch Updates(const GeneratorOptions& fleet) {
  Random random(fleet.seed);
  ChangeBatch originals;
  for (int index = 0; index < fleet.clusters; index += 1 + fleet.clusters / 20) {
    for (Change& change : GenerateCluster(fleet, index)) {
      if (std::holds_alternative<Object>(change) && random.Percent(2)) {
        originals.push_back(std::move(change));
      }
    }
  }
  Expect(!originals.empty(), "the fleet is too small to draw updates from");
  random.Shuffle(originals);
  ChangeBatch updates = originals;
  for (Change& change : updates) Alter(std::get<Object>(change));
  updates.insert(updates.end(), originals.begin(), originals.end());
  return updates;
}

// A reader holds the last snapshot throughout, so that what changes has to be copied.
template <typename Object>
Suite::Timed PrepareUpdate(const GeneratorOptions& fleet) {
  return [world = std::make_shared<World>(fleet, EngineOptions{}), updates = Updates<Object>(fleet),
          next = std::size_t{0}](benchmark::State& state) mutable {
    Snapshot held = world->cache.GetSnapshot();
    while (state.KeepRunning()) {
      ExpectOk(world->cache.Apply(updates[next]));
      held = world->cache.GetSnapshot();
      next = (next + 1) % updates.size();
    }
  };
}

}  // namespace

void AddCacheCases(Suite& suite) {
  const std::vector<Scale> scales = {
      {"small", {.clusters = 4, .nodes_per_cluster = 300, .pods_per_node = 2}},
      {"50k-nodes", {.clusters = 100, .nodes_per_cluster = 500, .pods_per_node = 4}},
      {"500k-nodes", {.clusters = 100, .nodes_per_cluster = 5000, .pods_per_node = 4}},
  };
  for (const Scale& scale : scales) {
    const GeneratorOptions& fleet = scale.fleet;
    suite.Add("Load/" + scale.name, [=] { return PrepareLoad(fleet); });
    suite.Add("Snapshot/" + scale.name, [=] { return PrepareSnapshot(fleet); });
    suite.Add("UpdateNode/" + scale.name, [=] { return PrepareUpdate<Node>(fleet); });
    suite.Add("UpdatePod/" + scale.name, [=] { return PrepareUpdate<Pod>(fleet); });
  }
}

}  // namespace placement::bench
