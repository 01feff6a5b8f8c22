#pragma once

#include <functional>
#include <span>

#include "placement/decision.hpp"
#include "placement/snapshot.hpp"

namespace placement {

// For each node on which several of a gang's decisions name victims, tries to do without one victim
// after another, the most important first. `adopt` is given the decisions without that victim, and
// returns whether they hold. `fleet` still has all the victims.
void SpareSharedVictims(const Snapshot& fleet, std::span<const Decision> decisions,
                        const std::function<bool(std::span<const Decision>)>& adopt);

}  // namespace placement
