#include <memory>

#include "bench/suite.hpp"
#include "placement/whatif.hpp"
#include "src/core/generator/bindings.hpp"

namespace placement::bench {
namespace {

Suite::Timed PrepareWhatIf(const GeneratorOptions& fleet, int bindings,
                           const WhatIfOptions& options) {
  const auto world = std::make_shared<World>(GeneratorOptions{.clusters = 0}, EngineOptions());
  const Result<generator::BoundFleet> bound =
      generator::BoundFleet::Create(fleet, {.count = bindings});
  ExpectOk(bound.status());
  ExpectOk(bound->Fill(world->cache));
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
}

}  // namespace placement::bench
