#pragma once

#include <span>

#include "src/core/engine/placer.hpp"

namespace placement {

// Placer::Place for a unit that stands or falls together. The answer does not depend on the order
// of its members.
void PlaceGang(const Placer& placer, Fork& fork, std::span<const Request> requests,
               const Unit& unit, bool recheck, std::span<Decision> decisions);

}  // namespace placement
