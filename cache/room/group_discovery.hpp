#pragma once

#include <span>

#include "cache/fleet_data.hpp"

namespace placement::detail {

// In each cluster where the changes bear on them, brings the inferred node groups and templates up
// to date. The result depends only on what the cluster has now.
void DiscoverGroups(FleetData& fleet, std::span<const Change> changes);

}  // namespace placement::detail
