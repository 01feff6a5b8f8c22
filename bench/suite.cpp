#include "bench/suite.hpp"

#include <fmt/core.h>

#include <exception>
#include <memory>
#include <stdexcept>
#include <utility>

namespace placement::bench {
namespace {

Engine CreateEngine(const EngineOptions& options) {
  const Result<Engine> engine = Engine::Create(options);
  ExpectOk(engine.status());
  return *engine;
}

// Returns the reason of the last refusal, if refusals are expected.
std::string CheckAnswers(const DecisionCase& decisions, const World& world,
                         const std::vector<Request>& requests) {
  const RunResult run =
      world.engine.Run(world.cache.GetSnapshot(), requests, {.independent = !decisions.cumulative});
  std::string reason;
  for (const Decision& decision : run.decisions) {
    if (!decision.failure) {
      Expect(decisions.scheduled, decision.request.name + " was placed, but cannot fit");
      continue;
    }
    const Failure& failure = *decision.failure;
    const bool refused = failure.reason == FailureReason::kUnschedulable ||
                         failure.reason == FailureReason::kSearchLimit;
    Expect(refused && !decisions.scheduled, decision.request.name + ": " + failure.message);
    reason = ToString(failure.reason);
  }
  return reason;
}

void TimeDecisions(const World& world, const std::vector<Request>& requests,
                   benchmark::State& state) {
  const Snapshot snapshot = world.cache.GetSnapshot();
  std::size_t next = 0;
  while (state.KeepRunning()) {
    benchmark::DoNotOptimize(world.engine.Decide(snapshot, requests[next]));
    next = (next + 1) % requests.size();
  }
}

void TimePlacements(const World& world, const std::vector<Request>& requests,
                    benchmark::State& state) {
  while (state.KeepRunningBatch(std::ssize(requests))) {
    Fork fork(world.cache.GetSnapshot());
    for (const Request& request : requests) {
      benchmark::DoNotOptimize(world.engine.Place(fork, request));
    }
  }
}

Suite::Timed Prepare(const DecisionCase& decisions, const GeneratorOptions& fleet, int threads) {
  const auto world = std::make_shared<const World>(
      fleet, EngineOptions{.profile = decisions.profile, .threads = threads});
  const std::vector<Request> requests = decisions.requests(fleet, *world);
  const std::string reason = CheckAnswers(decisions, *world, requests);
  const auto time = decisions.cumulative ? TimePlacements : TimeDecisions;
  return [=](benchmark::State& state) {
    state.SetLabel(reason);
    time(*world, requests, state);
  };
}

}  // namespace

void Expect(bool condition, const std::string& what) {
  if (!condition) throw std::runtime_error(what);
}

void ExpectOk(const Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

World::World(const GeneratorOptions& fleet, const EngineOptions& options)
    : engine(CreateEngine(options)), cache(engine.cache_options()) {
  for (int index = 0; index < fleet.clusters; ++index) {
    ExpectOk(cache.Apply(GenerateCluster(fleet, index)));
  }
}

void Suite::Add(const std::string& name, std::function<Timed()> prepare) {
  const auto run = [this, name, prepare = std::move(prepare)](benchmark::State& state) {
    try {
      if (current_name_ != name) {
        current_name_.clear();
        current_ = nullptr;
        current_ = prepare();
        current_name_ = name;
      }
      current_(state);
    } catch (const std::exception& error) {
      failed_ = true;
      state.SkipWithError(error.what());
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), run)->UseRealTime()->Unit(benchmark::kMicrosecond);
}

void Suite::Add(const DecisionCase& decisions) {
  for (const Scale& scale : decisions.scales) {
    for (const int threads : {1, 0}) {
      Add(fmt::format("{}/{}/{}", decisions.name, scale.name,
                      threads == 1 ? "one-thread" : "all-threads"),
          [=] { return Prepare(decisions, scale.fleet, threads); });
    }
  }
}

}  // namespace placement::bench
