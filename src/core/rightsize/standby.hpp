#pragma once

#include <vector>

#include "src/core/rightsize/site.hpp"

namespace placement::rightsize {

struct Survivor {
  Layouts layouts;
  std::vector<Scenario> unsurvived;  // If there are any, `layouts` is the fleet as it is.
  bool leaves_more = false;          // As in Found.
};

// The cheapest layouts that are found with which the fleet passes RightsizeOptions::survive.
// `tight` has those that need not. Fails as WhatIf does.
Result<Survivor> FindSurvivor(const Engine& engine, const Snapshot& fleet, const Sites& sites,
                              const Layouts& tight, const RightsizeOptions& options);

}  // namespace placement::rightsize
