#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <string>
#include <vector>

#include "placement/cache.hpp"
#include "placement/engine.hpp"
#include "src/generator/generator.hpp"

namespace placement::bench {

using generator::ClusterName;
using generator::GenerateCluster;
using generator::GenerateRequests;
using generator::GeneratorOptions;
using generator::kArchLabel;
using generator::kHostnameLabel;
using generator::kZoneLabel;
using generator::Random;

// Both throw std::runtime_error on failure, which fails the benchmark that called them.
void Expect(bool condition, const std::string& what);
void ExpectOk(const Status& status);

// An engine, and its cache loaded with a generated fleet.
struct World {
  World(const GeneratorOptions& fleet, const EngineOptions& options);

  Engine engine;
  Cache cache;
};

// A fleet to run a case on. The smoke test runs those named "small".
struct Scale {
  std::string name;
  GeneratorOptions fleet;
};

struct DecisionCase {
  std::string name;
  std::vector<Scale> scales;
  Profile profile = DefaultProfile();
  // They are decided in turn, over and over.
  std::function<std::vector<Request>(const GeneratorOptions&, const World&)> requests;
  bool scheduled = true;    // What must become of each.
  bool cumulative = false;  // Each takes room from those after it, until the list starts over.
};

// Registers benchmarks with Google Benchmark. It must outlive their run.
class Suite {
 public:
  using Timed = std::function<void(benchmark::State&)>;

  // `prepare` is called once, if the benchmark is run at all. What it returns is kept until the
  // next benchmark starts, so that only one large fleet is in memory at a time.
  void Add(const std::string& name, std::function<Timed()> prepare);
  // At each scale, on one thread and on all.
  void Add(const DecisionCase& decisions);

  [[nodiscard]] bool failed() const { return failed_; }

 private:
  std::string current_name_;
  Timed current_;
  bool failed_ = false;
};

void AddCacheCases(Suite& suite);
void AddClusterCases(Suite& suite);
void AddGrowthCases(Suite& suite);
void AddNodeCases(Suite& suite);
void AddSchedulerCases(Suite& suite);
void AddWhatIfCases(Suite& suite);

}  // namespace placement::bench
