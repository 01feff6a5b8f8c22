#pragma once

#include <optional>

#include "placement/whatif.hpp"
#include "src/core/framework/pipeline.hpp"

namespace placement::whatif {

// Asks `other` about the request that `pipeline` answered with `ours` on this snapshot. Nothing if
// both give the same totals, or both fail.
[[nodiscard]] std::optional<Comparison> Compare(const Pipeline& pipeline, const Engine& other,
                                                const Snapshot& snapshot, const Request& request,
                                                const Decision& ours);

}  // namespace placement::whatif
