#pragma once

#include <cstdint>

#include "placement/engine.hpp"
#include "src/karmada/estimator/protocol.hpp"

namespace placement::estimator {

// Karmada then goes by its own count. An error would discard the answers for all other clusters.
inline constexpr std::int32_t kNoOpinion = -1;

// The reply to `query`, which is about `workload`. It is kNoOpinion for a cluster whose nodes the
// fleet lacks. `now` is in seconds since 1970.
Result<std::int32_t> Answer(const Engine& engine, const Snapshot& fleet, const Query& query,
                            const Request& workload, std::int64_t now);

}  // namespace placement::estimator
