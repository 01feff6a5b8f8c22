#include "placement/engine.hpp"

#include "cache/fleet_data.hpp"
#include "cache/room/pending_pods.hpp"
#include "src/core/engine/cycle.hpp"
#include "src/core/engine/evaluation.hpp"
#include "src/core/engine/fixes/fixes.hpp"
#include "src/core/engine/judge.hpp"
#include "src/core/engine/node_assigner.hpp"
#include "src/core/engine/placer.hpp"
#include "src/core/engine/rebuild.hpp"
#include "src/core/engine/remedies/expanders.hpp"
#include "src/core/model/checks.hpp"

namespace placement {

using detail::Access;

Engine::Engine(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

Result<Engine> Engine::Create(const EngineOptions& options) {
  constexpr int kMaxThreads = 4096;
  PLACEMENT_RETURN_IF_ERROR(checks::InRange("threads", options.threads, 0, kMaxThreads));
  PLACEMENT_RETURN_IF_ERROR(
      checks::InRange("searchBudget", options.profile.search_budget, 1, kMaxSearchBudget));
  Result<Pipeline> pipeline = Pipeline::Create(options.profile, options.registry);
  if (!pipeline.ok()) return pipeline.status();
  const Result<std::shared_ptr<const Expanders>> expanders =
      Expanders::Create(options.profile.growth);
  if (!expanders.ok()) return expanders.status();
  if (options.profile.growth.enabled && pipeline->repairs()) pipeline->expanders = *expanders;
  return Engine(std::make_shared<const Impl>(*std::move(pipeline), options.threads));
}

CacheOptions Engine::cache_options() const { return impl_->pipeline.cache_options; }

Status Engine::Validate(const Request& request) const {
  try {
    return ValidateFor(impl_->pipeline, request);
  } catch (const PluginError& error) {
    return StatusOf(error);
  }
}

Decision Engine::Decide(const Snapshot& snapshot, const Request& request,
                        const DecideOptions& options) const {
  Decision decision =
      RunCycle(impl_->pipeline, snapshot, request, {options, &impl_->parallelizer}).decision;
  if (options.fixes)
    AddFixes({impl_->pipeline, impl_->parallelizer, options}, snapshot, request, decision);
  return decision;
}

Result<std::vector<Assessment>> Engine::AssessNodes(const Snapshot& snapshot,
                                                    const Request& request,
                                                    std::string_view cluster) const {
  const std::optional<Slot> slot = FleetView(snapshot).Find(cluster);
  if (!slot)
    return Status::Of(Status::Code::kNotFound,
                      "there is no cluster \"" + std::string(cluster) + "\"");
  try {
    Prepared prepared;
    if (const std::optional<Failure> failure =
            Prepare(impl_->pipeline, snapshot, request, prepared)) {
      return Status::Invalid("", failure->message);
    }
    if (prepared.pods.empty()) return std::vector<Assessment>();
    Evaluation eval(
        impl_->pipeline, snapshot, prepared.RequestFor(request), prepared.pods,
        {WorkSplitter(&impl_->parallelizer), /*explains=*/true, /*asks_extenders=*/true});
    eval.PlanPods(*slot);
    return NodeAssigner(eval.plan(*slot, 0), eval.data.clusters[*slot], eval.splitter).Explain();
  } catch (const std::exception& error) {
    return StatusOf(error);
  }
}

std::vector<std::string> Engine::Judge(const Snapshot& snapshot, const Request& request,
                                       std::span<const ClusterReplicas> placement,
                                       std::string_view affinity_name) const {
  return FaultsOf(impl_->pipeline, snapshot, request, placement, affinity_name);
}

Result<std::vector<ClusterReplicas>> Engine::HoldMissing(Fork& fork, const Request& binding) const
    try {
  Release(fork, binding.workload);
  HoldWhatIsMissing(impl_->pipeline, fork, binding);
  const detail::FleetData& fleet = Access::Data(fork);
  std::vector<ClusterReplicas> held;
  if (const detail::Hold* hold = detail::FindHold(fleet, binding.workload)) {
    for (const detail::Hold::Share& share : hold->shares) {
      const std::string& name = fleet.clusters[share.cluster].name.text();
      if (held.empty() || held.back().name != name) held.push_back({name, 0});
      held.back().replicas += share.count;
    }
  }
  return held;
} catch (const std::exception& error) {
  return StatusOf(error);
}

Decision Engine::Place(Fork& fork, const Request& request, const DecideOptions& options) const {
  const bool replaces = detail::FindHold(Access::Data(fork), request.workload) != nullptr;
  const Placer placer{impl_->pipeline, impl_->parallelizer, options};
  Decision decision = placer.Place(fork, request);
  if (options.fixes) AddFixes(placer, Access::Peek(fork), request, decision);
  if (replaces && decision.takes_room())
    detail::TrimRoom(Access::Data(fork), request.workload, TotalsOf(decision));
  return decision;
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it is the counterpart of Place.
void Engine::Release(Fork& fork, const ObjectRef& workload) const {
  if (detail::FindHold(Access::Data(fork), workload) == nullptr) return;
  detail::UnseatAll(Access::Data(fork));
  detail::ReleaseRoom(Access::Data(fork), workload);
}

}  // namespace placement
