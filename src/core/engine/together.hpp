#pragma once

#include <span>
#include <vector>

#include "src/core/engine/placer.hpp"

// An application: several requests that go whole into one and the same cluster.
namespace placement {

// Places the requests in `cluster`, in the order of `units`, and stops at the first unit that
// fails. Returns how many units were placed. Those keep their room in `fork`.
std::size_t PlaceAllIn(const Placer& placer, Fork& fork, const std::string& cluster,
                       std::span<Request> requests, std::span<const Unit> units,
                       std::span<Decision> decisions);

// Places all of the requests in the best cluster that takes them, or none. That is the one that
// runs most of them already, and otherwise the one that ranks first for the largest. A cluster
// that needs new nodes or victims comes after all that do not.
void PlaceTogether(const Placer& placer, Fork& fork, std::span<const Request> requests,
                   std::span<Decision> decisions);

}  // namespace placement
