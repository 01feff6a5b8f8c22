#pragma once

#include "cache/room/hold_keeper.hpp"
#include "src/core/framework/pipeline.hpp"

namespace placement {

// A held replica's node is only a prediction, and the fleet may prove it wrong. This runs at the
// end of each batch, under the real node filters:
//  - A replica that no longer fits on its node moves to another. Without one, it is displaced.
//  - A replica without a node gets one where nodes have come. Once a cluster has nodes its summary
//    is ignored, so what was held on the summary and fits on none of them is displaced too.
void SeatReservations(const Pipeline& pipeline, detail::HoldReview& review, Fork& next);

}  // namespace placement
