#pragma once

#include "src/core/rightsize/site.hpp"

namespace placement::rightsize {

// The fleet once the layouts have been carried out: the nodes that depart are gone, and the groups'
// targets cover the new ones.
[[nodiscard]] Fork FleetAfter(const Snapshot& fleet, const Layouts& layouts);

// Adds one cluster's part to the plan's lists and totals.
void Describe(const Site& site, const Layout& layout, RightsizePlan& plan);

}  // namespace placement::rightsize
