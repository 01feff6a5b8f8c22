#pragma once

#include <memory>
#include "placement/decision.hpp"
#include "src/core/framework/pipeline.hpp"

namespace placement {

// Karmada counts some kinds otherwise than they run. Returns the request to decide for one that has
// Request::figures, or null if that is the request itself.
[[nodiscard]] std::unique_ptr<const Request> ReconcileFigures(const Pipeline& pipeline,
                                                              const Request& request);

}  // namespace placement
