#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "bench/fleets.hpp"
#include "placement/cache.hpp"
#include "placement/engine.hpp"
#include "src/core/generator/generator.hpp"

namespace placement::bench {

using generator::ClusterName;
using generator::GenerateCluster;
using generator::GenerateRequests;
using generator::GeneratorOptions;
using generator::kArchLabel;
using generator::Random;

// These throw std::runtime_error on failure, which fails the benchmark that called them.
void Expect(bool condition, const std::string& what);
void ExpectOk(const Status& status);
[[nodiscard]] Engine CreateEngine(const EngineOptions& options);

// Hands over the whole fleet, in batches that are small beside it.
void StreamFleet(const GeneratorOptions& fleet,
                 const std::function<void(const ChangeBatch&)>& apply);

// The last part of a benchmark's name, for EngineOptions::threads of 1 or 0.
[[nodiscard]] std::string ThreadsName(int threads);

// An engine, and a cache of its own loaded with a generated fleet.
struct World {
  World(const GeneratorOptions& fleet, const EngineOptions& options);

  Engine engine;
  Cache cache;
};

// Registers benchmarks with Google Benchmark. It must outlive their run.
class Suite {
 public:
  using Timed = std::function<void(benchmark::State&)>;

  // `prepare` is called once, if the benchmark is run at all. What it returns is kept until the
  // next benchmark starts.
  void Add(const std::string& name, std::function<Timed()> prepare);
  // The same, on the fleet that all benchmarks of that scale share.
  void Add(const std::string& name, const Scale& scale, std::function<Timed(SharedFleet&)> prepare);

  // The benchmarks of one fleet go together, so that it is loaded once and is alone in memory.
  void Register();

  [[nodiscard]] bool failed() const { return failed_; }

 private:
  struct Case {
    std::string name;
    GeneratorOptions fleet;
    std::function<Timed(SharedFleet&)> prepare;
  };

  void Run(const Case& which, benchmark::State& state);

  std::vector<Case> cases_;
  std::optional<SharedFleet> fleet_;
  const Case* current_ = nullptr;
  Timed timed_;
  bool failed_ = false;
};

void AddCacheCases(Suite& suite);
void AddCliffCases(Suite& suite);
void AddClusterCases(Suite& suite);
void AddGrowthCases(Suite& suite);
void AddManifestCases(Suite& suite);
void AddNodeCases(Suite& suite);
void AddRightsizeCases(Suite& suite);
void AddSchedulerCases(Suite& suite);
void AddWhatIfCases(Suite& suite);

}  // namespace placement::bench
