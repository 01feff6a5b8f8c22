#include "bench/decisions.hpp"

#include <fmt/core.h>

#include <memory>

#include "bench/stage_clock.hpp"

namespace placement::bench {
namespace {

using Mode = DecisionCase::Mode;

void CheckShares(const Request& request, const Decision& decision, bool on_nodes) {
  const bool duplicated = request.placement.division == Division::kDuplicated;
  std::int64_t total = 0;
  for (const ClusterDecision& cluster : decision.clusters) {
    total += cluster.replicas;
    std::int32_t assigned = 0;
    for (const NodeDecision& node : cluster.nodes) assigned += node.replicas;
    Expect(!on_nodes || assigned == cluster.replicas,
           request.workload.name + " has replicas without a node");
  }
  const std::int64_t copies = duplicated ? std::ssize(decision.clusters) : 1;
  Expect(total > 0 && total == request.replicas * copies,
         request.workload.name + " has the wrong number of replicas");
}

std::string TextOf(const Decision& decision) {
  std::string text = decision.failure ? decision.failure->message : "";
  for (const ClusterDecision& cluster : decision.clusters) {
    text += fmt::format("{} {} {}:", cluster.name, cluster.score, cluster.replicas);
    for (const NodeDecision& node : cluster.nodes)
      text += fmt::format("{} {} {},", node.name, node.score, node.replicas);
  }
  return text;
}

// Returns their digest.
std::string CheckAnswers(const DecisionCase& decisions, const Engine& engine, SharedFleet& fleet,
                         const Requests& requests) {
  const RunResult run = engine.Run(fleet.cache().GetSnapshot(), requests,
                                   {.independent = decisions.mode != Mode::kCumulative});
  std::string answers;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const Decision& decision = run.decisions[i];
    if (const std::optional<Failure>& failure = decision.failure) {
      const bool refused = failure->reason == FailureReason::kUnschedulable ||
                           failure->reason == FailureReason::kSearchLimit;
      Expect(refused && !decisions.scheduled, decision.request.name + ": " + failure->message);
    } else {
      Expect(decisions.scheduled, decision.request.name + " was placed, but cannot fit");
      CheckShares(requests[i], decision, fleet.options().nodes_per_cluster > 0);
    }
    answers += TextOf(decision) + "\n";
  }
  return fmt::format("answers {:016x}", std::hash<std::string>()(answers));
}

// These time whole rounds, so that a slow case times the same requests as a quick one.
Suite::Timed TimeDecisions(const Engine& engine, const Snapshot& snapshot,
                           const Requests& requests) {
  return [=](benchmark::State& state) {
    while (state.KeepRunningBatch(std::ssize(requests))) {
      for (const Request& each : requests) benchmark::DoNotOptimize(engine.Decide(snapshot, each));
    }
  };
}

Suite::Timed TimePlacements(const Engine& engine, const Snapshot& snapshot,
                            const Requests& requests) {
  return [=](benchmark::State& state) {
    while (state.KeepRunningBatch(std::ssize(requests))) {
      Fork fork(snapshot);
      for (const Request& each : requests) benchmark::DoNotOptimize(engine.Place(fork, each));
    }
  };
}

Suite::Timed TimeStages(EngineOptions options, const Snapshot& snapshot, const Requests& requests) {
  const Decision unwatched = CreateEngine(options).Decide(snapshot, requests.front());
  const auto clock = std::make_shared<StageClock>();
  clock->WatchClusters(options);
  if (snapshot.cluster_count() == 1) clock->WatchNodes(options);
  const Engine engine = CreateEngine(options);
  Expect(TextOf(engine.Decide(snapshot, requests.front())) == TextOf(unwatched),
         "timing the stages changed an answer");
  return [=](benchmark::State& state) {
    clock->Reset();
    while (state.KeepRunningBatch(std::ssize(requests))) {
      for (const Request& each : requests) {
        const Decision decision = engine.Decide(snapshot, each);
        clock->Enter(StageClock::kRest);
      }
    }
    for (const auto& [stage, micros] : clock->Read())
      state.counters[stage] = {micros, benchmark::Counter::kAvgIterations};
  };
}

Suite::Timed PrepareDecisions(const DecisionCase& decisions, SharedFleet& fleet, int threads) {
  const EngineOptions options{.profile = decisions.profile, .threads = threads};
  const Engine engine = CreateEngine(options);
  const Snapshot snapshot = fleet.cache().GetSnapshot();
  const Requests requests = decisions.requests(fleet.options());
  const std::string digest = CheckAnswers(decisions, engine, fleet, requests);
  const auto whole = decisions.mode == Mode::kCumulative ? TimePlacements : TimeDecisions;
  const Suite::Timed timed = decisions.mode == Mode::kByStage
                                 ? TimeStages(options, snapshot, requests)
                                 : whole(engine, snapshot, requests);
  return [digest, timed](benchmark::State& state) {
    state.SetLabel(digest);
    timed(state);
  };
}

}  // namespace

void AddDecisions(Suite& suite, const DecisionCase& decisions) {
  for (const Scale& scale : decisions.scales) {
    for (const int threads : {1, 0}) {
      suite.Add(fmt::format("{}/{}/{}", decisions.name, scale.name, ThreadsName(threads)), scale,
                [=](SharedFleet& fleet) { return PrepareDecisions(decisions, fleet, threads); });
    }
  }
}

}  // namespace placement::bench
