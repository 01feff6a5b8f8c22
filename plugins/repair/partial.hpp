#pragma once

#include <cstdint>
#include <span>

#include "placement/plugin/cluster_plugin.hpp"

namespace placement::repair {

// See PlacementRepairer::FillPartly. A maxPercent is a share of the replicas that the request
// wants, not of those that fit. A cap that the replicas already break lets them stay.
void FillPartly(const Cycle& cycle, std::span<Candidate> candidates, std::int32_t total);

}  // namespace placement::repair
