#include <algorithm>

#include "placement/engine.hpp"
#include "src/core/engine/attempt.hpp"
#include "src/core/engine/pending.hpp"
#include "src/core/engine/placer.hpp"
#include "src/core/engine/prepare.hpp"
#include "src/core/model/totals.hpp"

namespace placement {
namespace {

// Makes it a new workload with no rule about clusters.
void AskAsNewcomer(Request& request) {
  request.placement = {};
  request.previous.clear();
  request.statuses.clear();
  request.figures = nullptr;
  request.pod_group.reset();
  request.lacks_policy = false;
  request.replicas = std::max(request.replicas, 1);
  CountSetsAsGroups(request, 100);
}

}  // namespace

Result<ClusterRoom> Engine::CountRoom(const Snapshot& snapshot, Request request,
                                      std::string_view cluster, const Deadline& deadline) const
    try {
  const Pipeline& pipeline = impl_->pipeline;
  const std::optional<Slot> slot = FleetView(snapshot).Find(cluster);
  if (!slot)
    return Status::Of(Status::Code::kNotFound,
                      "there is no cluster \"" + std::string(cluster) + "\"");
  AskAsNewcomer(request);
  Prepared prepared;
  if (const std::optional<Failure> failure = Prepare(pipeline, snapshot, request, prepared)) {
    if (failure->reason == FailureReason::kNoSharedArchitecture)
      return ClusterRoom{0, Basis::kNodes};
    return Status::Invalid("", failure->message);
  }

  Fork seated(snapshot);
  if (pipeline.guards_running && !detail::Access::Data(snapshot).clusters[*slot].pending.empty())
    Reseat(pipeline, seated, *slot, [](const detail::Resident& /*pod*/) { return true; });
  const Snapshot fleet = detail::Access::Peek(seated);
  Evaluation eval(pipeline, fleet, prepared.RequestFor(request), prepared.pods,
                  {WorkSplitter(&impl_->parallelizer, &deadline), /*explains=*/false,
                   /*asks_extenders=*/true});
  Attempt attempt(eval, nullptr);
  const Candidate& only = attempt.CountOnly(*slot);
  attempt.EstimateRoom();
  if (only.basis != Basis::kNodes || prepared.pods.empty())
    return ClusterRoom{only.cap, only.basis};

  const std::int32_t tried = std::min(only.cap, request.replicas);
  const std::int32_t fitted = tried > 0 ? attempt.NewTrial(*slot).Fit(tried) : 0;
  return ClusterRoom{fitted < tried ? fitted : std::clamp(only.room, fitted, only.cap), only.basis};
} catch (const std::exception& error) {
  return StatusOf(error);
}

}  // namespace placement
