#include "placement/engine.hpp"

#include <algorithm>
#include <numeric>

#include "cache/fleet_data.hpp"
#include "src/engine/cycle.hpp"
#include "src/framework/parallelizer.hpp"
#include "src/model/checks.hpp"

namespace placement {

using detail::Access;

struct Engine::Impl {
  Impl(Pipeline made, int threads) : pipeline(std::move(made)), parallelizer(threads) {}

  void Unreserve(const ObjectRef& workload) const {
    for (std::size_t i = pipeline.reservers.size(); i-- > 0;) {
      pipeline.reservers[i].plugin->Unreserve(workload);
    }
  }

  // Runs the reservers, and all of them backwards if one fails.
  [[nodiscard]] std::optional<Failure> Reserve(const Request& request,
                                               const Decision& decision) const {
    std::optional<Failure> failure;
    try {
      for (const Stage<Reserver>& stage : pipeline.reservers) {
        const Status status = stage.Call(&Reserver::Reserve, request, decision);
        if (status.ok()) continue;
        failure = {FailureReason::kUnschedulable, status.In(stage.name).ToString(), stage.name};
        break;
      }
    } catch (const PluginError& error) {
      failure = {FailureReason::kPluginError, error.what()};
    }
    if (failure) Unreserve(request.workload);
    return failure;
  }

  // Changes `fork` only on success. REQUIRES: the workload holds nothing in it.
  Decision Place(Fork& fork, const Request& given, const DecideOptions& options) const {
    Outcome outcome = RunCycle(pipeline, Access::Peek(fork), given,
                               {options, WorkSplitter(&parallelizer), /*list_additions=*/true});
    Decision& decision = outcome.decision;
    const Request& request = outcome.rewritten ? *outcome.rewritten : given;
    if (decision.scheduled()) decision.failure = Reserve(request, decision);
    if (decision.scheduled()) {
      detail::TakeRoom(Access::Data(fork), request, std::move(outcome.additions),
                       decision.clusters);
    } else {
      decision.clusters.clear();
      decision.alternatives.clear();
      decision.affinity_name.clear();
    }
    return std::move(decision);
  }

  Pipeline pipeline;
  Parallelizer parallelizer;
};

Engine::Engine(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

Result<Engine> Engine::Create(const EngineOptions& options) {
  constexpr int kMaxThreads = 4096;
  PLACEMENT_RETURN_IF_ERROR(checks::InRange("threads", options.threads, 0, kMaxThreads));
  Result<Pipeline> pipeline = Pipeline::Create(options.profile, options.registry);
  if (!pipeline.ok()) return pipeline.status();
  return Engine(std::make_shared<const Impl>(*std::move(pipeline), options.threads));
}

CacheOptions Engine::cache_options() const {
  CacheOptions options;
  for (const Stage<Plugin>& stage : impl_->pipeline.all) stage.plugin->Extend(options);
  return options;
}

Status Engine::Validate(const Request& request) const {
  try {
    return ValidateFor(impl_->pipeline, request);
  } catch (const PluginError& error) {
    return Status::Invalid("", error.what());
  }
}

Decision Engine::Decide(const Snapshot& snapshot, const Request& request,
                        const DecideOptions& options) const {
  return RunCycle(impl_->pipeline, snapshot, request, {options, WorkSplitter(&impl_->parallelizer)})
      .decision;
}

Decision Engine::Place(Fork& fork, const Request& request, const DecideOptions& options) const {
  if (!detail::HoldsRoom(Access::Data(fork), request.workload))
    return impl_->Place(fork, request, options);
  Fork without = fork;
  detail::ReleaseRoom(Access::Data(without), request.workload);
  Decision decision = impl_->Place(without, request, options);
  if (decision.scheduled()) fork = without;
  return decision;
}

void Engine::Release(Fork& fork, const ObjectRef& workload) const {
  if (!detail::HoldsRoom(Access::Data(fork), workload)) return;
  impl_->Unreserve(workload);
  detail::ReleaseRoom(Access::Data(fork), workload);
}

RunResult Engine::Run(const Snapshot& snapshot, std::span<const Request> requests,
                      const RunOptions& options) const {
  RunResult result;
  result.decisions.resize(requests.size());
  result.durations.resize(requests.size());
  // The clock only times the decisions; none depends on it.
  const auto timed = [&](std::size_t i, const auto& decide) {
    const auto start = std::chrono::steady_clock::now();
    result.decisions[i] = decide(requests[i]);
    result.durations[i] = std::chrono::steady_clock::now() - start;
  };
  if (options.independent) {
    // With enough requests to keep every thread busy, splitting one of them only costs time.
    const bool plenty =
        requests.size() >= 4 * static_cast<std::size_t>(impl_->parallelizer.threads());
    const CycleOptions cycle{options.decide, WorkSplitter(plenty ? nullptr : &impl_->parallelizer)};
    impl_->parallelizer.For(requests.size(), [&](std::size_t i) {
      timed(i, [&](const Request& request) {
        return RunCycle(impl_->pipeline, snapshot, request, cycle).decision;
      });
    });
    return result;
  }
  std::vector<std::size_t> order(requests.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater<>(),
                           [&](std::size_t i) { return requests[i].priority; });
  Fork fork(snapshot);
  for (const std::size_t i : order) {
    timed(i, [&](const Request& request) { return Place(fork, request, options.decide); });
  }
  return result;
}

}  // namespace placement
