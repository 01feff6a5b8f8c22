#include "bench/suite.hpp"

#include <algorithm>
#include <exception>
#include <stdexcept>
#include <tuple>
#include <utility>

namespace placement::bench {
namespace {

// Tells the fleets of the grid apart, and puts the small ones first.
auto SizeOf(const GeneratorOptions& fleet) {
  return std::tuple(fleet.clusters * fleet.nodes_per_cluster, fleet.clusters, fleet.regions,
                    fleet.pods_per_node);
}

}  // namespace

void Expect(bool condition, const std::string& what) {
  if (!condition) throw std::runtime_error(what);
}

void ExpectOk(const Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

Engine CreateEngine(const EngineOptions& options) {
  const Result<Engine> engine = Engine::Create(options);
  ExpectOk(engine.status());
  return *engine;
}

void StreamFleet(const GeneratorOptions& fleet,
                 const std::function<void(const ChangeBatch&)>& apply) {
  constexpr std::size_t kBatchSize = 4096;
  ChangeBatch batch;
  const auto add = [&](Change&& change) {
    batch.push_back(std::move(change));
    if (batch.size() == kBatchSize) {
      apply(batch);
      batch.clear();
    }
    return true;
  };
  for (int index = 0; index < fleet.clusters; ++index) {
    add(generator::StreamCluster(fleet, index, add).value());
  }
  apply(batch);
}

std::string ThreadsName(int threads) { return threads == 1 ? "one-thread" : "all-threads"; }

World::World(const GeneratorOptions& fleet, const EngineOptions& options)
    : engine(CreateEngine(options)), cache(engine.cache_options()) {
  StreamFleet(fleet, [&](const ChangeBatch& changes) { ExpectOk(cache.Apply(changes)); });
}

void Suite::Add(const std::string& name, std::function<Timed()> prepare) {
  Add(name, {.fleet = {.clusters = 0}},
      [prepare = std::move(prepare)](SharedFleet& /*none*/) { return prepare(); });
}

void Suite::Add(const std::string& name, const Scale& scale,
                std::function<Timed(SharedFleet&)> prepare) {
  cases_.push_back({name, scale.fleet, std::move(prepare)});
}

void Suite::Register() {
  std::ranges::stable_sort(cases_, {}, [](const Case& each) { return SizeOf(each.fleet); });
  for (const Case& each : cases_) {
    const auto run = [this, &each](benchmark::State& state) { Run(each, state); };
    benchmark::RegisterBenchmark(each.name.c_str(), run)
        ->UseRealTime()
        ->Unit(benchmark::kMicrosecond);
  }
}

void Suite::Run(const Case& which, benchmark::State& state) {
  try {
    if (current_ != &which) {
      current_ = nullptr;
      timed_ = nullptr;
      if (!fleet_ || SizeOf(fleet_->options()) != SizeOf(which.fleet)) fleet_.emplace(which.fleet);
      timed_ = which.prepare(*fleet_);
      current_ = &which;
    }
    timed_(state);
  } catch (const std::exception& error) {
    failed_ = true;
    state.SkipWithError(error.what());
  }
}

}  // namespace placement::bench
