#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>
#include "placement/snapshot.hpp"
#include "src/core/framework/pipeline.hpp"

namespace placement {

// See Engine::Judge.
[[nodiscard]] std::vector<std::string> FaultsOf(const Pipeline& pipeline, const Snapshot& snapshot,
                                                const Request& request,
                                                std::span<const ClusterReplicas> totals,
                                                std::string_view group);

}  // namespace placement
