#include <array>
#include <memory>
#include <set>

#include "bench/objects.hpp"
#include "bench/suite.hpp"
#include "placement/rightsize.hpp"

namespace placement::bench {
namespace {

struct Pool {
  const char* name;
  std::int64_t millicores;
  std::int64_t mebibytes;
  double hourly_price;
};
constexpr std::array<Pool, 3> kPools = {{{"general", 16'000, 65'536, 0.77},
                                         {"compute", 32'000, 65'536, 1.36},
                                         {"memory", 16'000, 131'072, 1.01}}};

struct Application {
  std::int64_t millicores = 0;
  std::int64_t mebibytes = 0;
};

// There are as many applications as nodes. Each node has `pods` pods, which take about half of it.
ChangeBatch Sprawl(const std::string& cluster, int nodes, std::size_t pods, Random& random) {
  ChangeBatch batch = {Cluster{.name = cluster, .region = cluster}};
  std::vector<Application> apps(static_cast<std::size_t>(nodes));
  Random alike(0);  // In every cluster.
  for (Application& app : apps) {
    app.millicores = alike.OneOf({100, 100, 100, 250, 250, 500, 500, 1000, 2000});
    app.mebibytes = app.millicores * alike.OneOf({1, 2, 4, 4, 8});
  }
  for (int i = 0; i < nodes; ++i) {
    const Pool& pool = kPools[static_cast<std::size_t>(i) % kPools.size()];
    const std::string name = "node" + std::to_string(i);
    Node node{.cluster = cluster, .name = name};
    node.labels = {{std::string(kHostnameLabel), name}, {"pool", pool.name}};
    node.allocatable = Amounts(pool.millicores, pool.mebibytes);
    node.allocatable["pods"] = Quantity::FromUnits(110);
    batch.emplace_back(node);
    Application free{pool.millicores, pool.mebibytes};
    std::set<std::size_t> present;
    for (std::size_t tries = 0; present.size() < pods && tries < 10 * pods; ++tries) {
      const auto app = random.Between<std::size_t>(0, apps.size() - 1);
      const Application& size = apps[app];
      if (size.millicores > free.millicores || size.mebibytes > free.mebibytes ||
          !present.insert(app).second)
        continue;
      free = {free.millicores - size.millicores, free.mebibytes - size.mebibytes};
      batch.emplace_back(ReplicaOn(node, static_cast<std::int64_t>(app),
                                   Amounts(size.millicores, size.mebibytes)));
    }
  }
  for (const Pool& pool : kPools) {
    batch.emplace_back(NodeGroupInfo{.cluster = cluster,
                                     .name = pool.name,
                                     .max_size = 2 * nodes,
                                     .hourly_price = pool.hourly_price,
                                     .node_selector = {{"pool", pool.name}}});
  }
  return batch;
}

Suite::Timed PrepareRightsize(int clusters, int nodes, const RightsizeOptions& options) {
  constexpr std::size_t kPodsOnANode = 20;
  const auto world = std::make_shared<World>(GeneratorOptions{.clusters = 0}, EngineOptions());
  Random random(1);
  for (int i = 0; i < clusters; ++i)
    ExpectOk(world->cache.Apply(Sprawl("member" + std::to_string(i), nodes, kPodsOnANode, random)));
  return [world, options](benchmark::State& state) {
    while (state.KeepRunning()) {
      const Result<RightsizePlan> plan =
          Rightsize(world->engine, world->cache.GetSnapshot(), options);
      ExpectOk(plan.status());
      Expect(!plan->remove.empty(), "no node goes");
      state.counters["moves"] = static_cast<double>(plan->moves.size());
      state.counters["of_before"] = plan->fleet.cost_after / plan->fleet.cost_before;
      state.counters["of_bound"] = plan->fleet.cost_after / plan->fleet.lower_bound;
    }
  };
}

}  // namespace

void AddRightsizeCases(Suite& suite) {
  const auto add = [&](const std::string& name, int clusters, int nodes,
                       const RightsizeOptions& options = {}) {
    suite.Add(name + "/all-threads", [=] { return PrepareRightsize(clusters, nodes, options); });
  };
  add("Rightsize/small", 2, 30);
  add("Rightsize/100k-pods-in-50-clusters", 50, 100);
  add("Rightsize/1m-pods-in-500-clusters", 500, 100);
  add("Rightsize/100k-pods-in-10-clusters", 10, 500);
  add("Rightsize/100k-pods-in-1-cluster", 1, 5000);
  add("Rightsize/1m-pods-in-10-clusters", 10, 5000);
  const RightsizeOptions survive{.survive = Loss::Field::kCluster};
  add("RightsizeToSurvive/20k-pods-in-10-clusters", 10, 100, survive);
  add("RightsizeToSurvive/100k-pods-in-10-clusters", 10, 500, survive);
}

}  // namespace placement::bench
