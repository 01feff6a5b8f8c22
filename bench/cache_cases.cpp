// Loading a fleet, changing it and taking snapshots of it.

#include <fmt/core.h>

#include <algorithm>
#include <thread>
#include <utility>
#include <variant>
#include <vector>

#include "bench/suite.hpp"
#include "src/core/generator/random.hpp"

namespace placement::bench {
namespace {

void ExpectWhole(const Snapshot& snapshot, const GeneratorOptions& fleet) {
  std::size_t nodes = 0;
  for (const ClusterInfo& cluster : snapshot.Clusters()) nodes += cluster.node_count();
  Expect(std::cmp_equal(snapshot.cluster_count(), fleet.clusters), "clusters are missing");
  Expect(std::cmp_equal(nodes, fleet.clusters * fleet.nodes_per_cluster), "nodes are missing");
}

// Only the cache's own work is timed, not making the objects or freeing the fleet. The cases that
// follow use what it loaded.
Suite::Timed PrepareLoad(SharedFleet& fleet) {
  return [&fleet](benchmark::State& state) {
    std::int64_t objects = 0;
    while (state.KeepRunning()) {
      state.PauseTiming();
      Cache& cache = fleet.Reset();
      StreamFleet(fleet.options(), [&](const ChangeBatch& changes) {
        objects += std::ssize(changes);
        state.ResumeTiming();
        ExpectOk(cache.Apply(changes));
        state.PauseTiming();
      });
      state.ResumeTiming();
    }
    ExpectWhole(fleet.cache().GetSnapshot(), fleet.options());
    state.SetItemsProcessed(objects);
  };
}

// With `threads` of 0, every other core takes snapshots without pause until the result is dropped.
std::vector<std::jthread> StartReaders(const Cache& cache, int threads) {
  std::vector<std::jthread> readers;
  while (threads == 0 && readers.size() + 1 < std::thread::hardware_concurrency()) {
    readers.emplace_back([&cache](const std::stop_token& stop) {
      while (!stop.stop_requested()) benchmark::DoNotOptimize(cache.GetSnapshot());
    });
  }
  return readers;
}

Suite::Timed PrepareSnapshot(SharedFleet& fleet, int threads) {
  ExpectWhole(fleet.cache().GetSnapshot(), fleet.options());
  return [&cache = fleet.cache(), threads](benchmark::State& state) {
    const std::vector<std::jthread> readers = StartReaders(cache, threads);
    while (state.KeepRunning()) benchmark::DoNotOptimize(cache.GetSnapshot());
  };
}

void Alter(Cluster& cluster) {
  cluster.summary->allocatable.find(kCpu)->second += Quantity::FromUnits(1);
}

void Alter(Node& node) { node.allocatable.find(kCpu)->second += Quantity::FromUnits(1); }

void Alter(Pod& pod) {
  pod.spec.containers.front().requests.find(kCpu)->second += Quantity::FromMillis(10);
}

// Objects from all over the fleet, in no order.
template <typename Object>
ChangeBatch DrawObjects(const GeneratorOptions& fleet) {
  constexpr int kMostClusters = 20;
  constexpr std::size_t kMostObjects = 1000;
  ChangeBatch objects;
  for (int index = 0; index < fleet.clusters; index += 1 + fleet.clusters / kMostClusters) {
    for (Change& change : GenerateCluster(fleet, index)) {
      if (std::holds_alternative<Object>(change)) objects.push_back(std::move(change));
    }
  }
  Expect(!objects.empty(), "the fleet has nothing to update");
  Random(fleet.seed).Shuffle(objects);
  objects.resize(std::min(objects.size(), kMostObjects));
  return objects;
}

// The objects are altered and then restored, so that each update is a real change. A reader holds
// the last snapshot throughout, so that what changes has to be copied.
template <typename Object>
Suite::Timed PrepareUpdate(SharedFleet& fleet, int threads) {
  const ChangeBatch originals = DrawObjects<Object>(fleet.options());
  ChangeBatch updates = originals;
  for (Change& change : updates) Alter(std::get<Object>(change));
  updates.insert(updates.end(), originals.begin(), originals.end());
  return [&cache = fleet.cache(), originals, updates, threads](benchmark::State& state) {
    // The first updates would also pay for the allocator's sorting of all that was just freed.
    for (const Change& change : updates) ExpectOk(cache.Apply(change));
    const std::vector<std::jthread> readers = StartReaders(cache, threads);
    Snapshot held = cache.GetSnapshot();
    const std::uint64_t before = held.version();
    std::size_t next = 0;
    while (state.KeepRunning()) {
      ExpectOk(cache.Apply(updates[next]));
      held = cache.GetSnapshot();
      next = (next + 1) % updates.size();
    }
    Expect(std::cmp_equal(held.version() - before, state.iterations()), "updates were lost");
    ExpectOk(cache.Apply(originals));
  };
}

}  // namespace

void AddCacheCases(Suite& suite) {
  const auto add = [&](const char* name, const Scale& scale, auto prepare) {
    for (const int threads : {1, 0}) {
      suite.Add(fmt::format("{}/{}/{}", name, scale.name, ThreadsName(threads)), scale,
                [=](SharedFleet& fleet) { return prepare(fleet, threads); });
    }
  };
  for (const Scale& scale : SummaryFleets()) {
    suite.Add(fmt::format("LoadSummaries/{}/{}", scale.name, ThreadsName(1)), scale, PrepareLoad);
    add("SnapshotOfSummaries", scale, PrepareSnapshot);
    add("UpdateCluster", scale, PrepareUpdate<Cluster>);
  }
  for (const Scale& scale : NodeFleets()) {
    suite.Add(fmt::format("LoadNodes/{}/{}", scale.name, ThreadsName(1)), scale, PrepareLoad);
    add("SnapshotOfNodes", scale, PrepareSnapshot);
    add("UpdateNode", scale, PrepareUpdate<Node>);
    add("UpdatePod", scale, PrepareUpdate<Pod>);
  }
}

}  // namespace placement::bench
