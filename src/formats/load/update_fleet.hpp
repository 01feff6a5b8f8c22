#pragma once

#include <cstddef>
#include <vector>

#include "placement/io.hpp"

// Changes to a cache that is in use: all of them or, on an error, none. `known` is what earlier
// calls returned. Calls on one cache must not overlap, which FleetUpdater sees to.
namespace placement::io {

struct FleetUpdate {
  LoadedFleet fleet;        // `known` as it is now, with the notes on this update.
  std::size_t objects = 0;  // Those that were not skipped.
  std::size_t deleted = 0;  // By ReplaceInFleet.
};

// Reads as LoadFleet does, but also goes by the clusters that the cache has.
Result<FleetUpdate> ApplyToFleet(const std::vector<Input>& inputs, Cache& cache,
                                 const LoadedFleet& known);

// The same, and deletes the cluster's other objects of that kind.
// REQUIRES: there is one input, which names its cluster.
Result<FleetUpdate> ReplaceInFleet(Deletion::Kind kind, const std::vector<Input>& inputs,
                                   Cache& cache, const LoadedFleet& known);

// Needs only the type and metadata of each object. Unknown ones change nothing.
Result<FleetUpdate> DeleteFromFleet(const std::vector<Input>& inputs, Cache& cache,
                                    const LoadedFleet& known);

}  // namespace placement::io
