#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "cache/room/pending_pods.hpp"
#include "src/core/framework/pipeline.hpp"

// A member's scheduler serves the pods that are already waiting before any that we add. So before
// deciding, the engine seats them: it puts each on the node of a fork that it is expected to get,
// present or upcoming. A pod that fits nowhere takes nothing, and neither does one whose room a
// reservation holds already.
namespace placement {

// Seats the pending pods of every cluster that has not been seated yet. A profile that does not
// guard running replicas sees none, so for it this unseats them instead.
void SeatPendingPods(const Pipeline& pipeline, Fork& fork);

// Whether SeatPendingPods would change the fleet.
[[nodiscard]] inline bool NeedsSeating(const Pipeline& pipeline, const detail::FleetData& fleet) {
  const auto& clusters = pipeline.guards_running ? fleet.unseated : fleet.seated;
  return clusters && !clusters->empty();
}

// Seats one cluster anew, with only the pods that pass `test`.
void Reseat(const Pipeline& pipeline, Fork& fork, Slot cluster,
            const std::function<bool(const detail::Resident&)>& test);

// Seats `pods` too, in order, and returns how many of them found a node.
std::size_t SeatInOrder(const Pipeline& pipeline, Fork& fork, Slot cluster,
                        std::span<const Cow<detail::PendingPod>> pods);

}  // namespace placement
