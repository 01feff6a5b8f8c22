#include "src/core/engine/prepare.hpp"

#include <utility>
#include "src/core/engine/figures.hpp"

namespace placement {

namespace {

std::optional<Failure> Rewrite(const Pipeline& pipeline, const FleetView& fleet,
                               const Request& request, std::unique_ptr<const Request>& rewritten) {
  for (const Stage<Rewriter>& stage : pipeline.rewriters) {
    Rewriter::Outcome outcome =
        stage.Call(&Rewriter::Rewrite, rewritten ? *rewritten : request, fleet);
    if (outcome.failure) return outcome.failure;
    if (!outcome.request) continue;
    if (const Status status = ValidateFor(pipeline, *outcome.request); !status.ok()) {
      throw PluginError(stage.name, "it made the request invalid: " + status.ToString());
    }
    rewritten = std::make_unique<const Request>(*std::move(outcome.request));
  }
  return std::nullopt;
}

}  // namespace

Status ValidateFor(const Pipeline& pipeline, const Request& request) {
  if (Status status = Validate(request); !status.ok()) return status;
  for (const Stage<Plugin>& stage : pipeline.all) {
    if (Status status = stage.Call(&Plugin::Validate, request); !status.ok()) return status;
  }
  return {};
}

std::optional<Failure> Prepare(const Pipeline& pipeline, const Snapshot& snapshot,
                               const Request& given, Prepared& prepared) {
  // An empty Snapshot comes from no cache.
  const auto& cache = detail::Access::Data(snapshot).options;
  if (const Status status = cache ? pipeline.CheckCache(*cache) : Status(); !status.ok())
    return Failure{FailureReason::kInvalidRequest, status.ToString()};
  if (!given.uncounted.empty() && pipeline.guards_running)
    return Failure{FailureReason::kUnknownWorkload, given.uncounted};
  if (given.lacks_policy)
    return Failure{FailureReason::kNoPolicy, "no propagation policy selects it"};
  if (const std::string& rule = given.placement.unknown_rule; !rule.empty()) {
    return Failure{FailureReason::kInvalidRequest,
                   rule +
                       " is set, and this version does not know that field; remove it from the "
                       "policy, or leave this workload to Karmada's scheduler"};
  }
  if (const Status status = ValidateFor(pipeline, given); !status.ok()) {
    return Failure{FailureReason::kInvalidRequest, status.ToString()};
  }
  prepared.rewritten = ReconcileFigures(pipeline, given);
  if (auto failure = Rewrite(pipeline, FleetView(snapshot), given, prepared.rewritten))
    return failure;
  prepared.pods = PodSets(prepared.RequestFor(given), FleetView(snapshot), pipeline);
  return std::nullopt;
}

}  // namespace placement
