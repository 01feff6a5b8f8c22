// Plans for new nodes, on fleets that have no room now.

#include <fmt/format.h>

#include <cstdint>
#include <memory>
#include <string>

#include "bench/objects.hpp"
#include "bench/suite.hpp"
#include "src/core/generator/random.hpp"

namespace placement::bench {
namespace {

struct Shape {
  std::string name;
  int clusters = 0;
  int groups_per_cluster = 0;
  std::int32_t replicas = 0;
};

constexpr std::int32_t kMaxGroupSize = 10;  // Small, so that a plan needs many groups.

ChangeBatch GrowingFleet(const Shape& shape) {
  Random random(1);
  ChangeBatch fleet;
  for (int c = 0; c < shape.clusters; ++c) {
    const std::string cluster = fmt::format("cloud{}", c);
    fleet.emplace_back(Cluster{.name = cluster});
    for (int g = 0; g < shape.groups_per_cluster; ++g) {
      const int cores = random.OneOf({4, 8, 16, 32});
      NodeGroupInfo group = GroupOf(cluster, fmt::format("pool{}", g), cores, kMaxGroupSize);
      group.hourly_price = cores * random.Between(30, 60) / 1000.0;
      fleet.emplace_back(std::move(group));
    }
  }
  return fleet;
}

Suite::Timed PreparePlan(const Shape& shape, int threads) {
  const auto world =
      std::make_shared<World>(GeneratorOptions{.clusters = 0}, EngineOptions{.threads = threads});
  ExpectOk(world->cache.Apply(GrowingFleet(shape)));
  const Snapshot snapshot = world->cache.GetSnapshot();
  const Request request{.workload = {.kind = "Job", .namespace_name = "default", .name = "burst"},
                        .replicas = shape.replicas,
                        .pod = PodOf(1000, 2048)};

  const Decision decision = world->engine.Decide(snapshot, request);
  std::int32_t groups = 0;
  std::int32_t nodes = 0;
  std::int32_t replicas = 0;
  for (const ClusterDecision& cluster : decision.clusters) {
    for (const ScaleUp& plan : cluster.scale_up) {
      Expect(plan.nodes <= kMaxGroupSize, plan.node_group + " grows past its maximum");
      ++groups;
      nodes += plan.nodes;
      replicas += plan.replicas;
    }
  }
  Expect(replicas == shape.replicas, "the plan does not hold every replica");
  return [=](benchmark::State& state) {
    state.SetLabel(fmt::format("{} nodes in {} groups", nodes, groups));
    while (state.KeepRunning()) benchmark::DoNotOptimize(world->engine.Decide(snapshot, request));
  };
}

}  // namespace

void AddGrowthCases(Suite& suite) {
  for (const Shape& shape :
       {Shape{"small", 3, 4, 300}, Shape{"200-groups-1-cluster", 1, 200, 10'000},
        Shape{"200-groups-20-clusters", 20, 10, 10'000}}) {
    for (const int threads : {1, 0}) {
      suite.Add(fmt::format("PlanGrowth/{}/{}", shape.name, ThreadsName(threads)),
                [=] { return PreparePlan(shape, threads); });
    }
  }
}

}  // namespace placement::bench
