#pragma once

#include <span>

#include "placement/cache.hpp"
#include "src/framework/pipeline.hpp"

namespace placement {

// Once a cluster has nodes, its summary is ignored, and with it all that was reserved there. So
// where `changes` have given a cluster its first nodes, this puts such replicas on them, as far as
// they fit.
void SeatReservations(const Pipeline& pipeline, std::span<const Change> changes,
                      const Snapshot& before, Fork& next);

}  // namespace placement
