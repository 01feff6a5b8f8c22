#pragma once

#include <string>
#include <vector>
#include "placement/cache.hpp"
#include "placement/simulated_provider.hpp"

namespace placement::scaling {

// A SimulatedCloud is plain data: what NodeGroup, MachineType and ClusterScaling objects say of one
// cluster. These functions read it without running a simulation.

// Gives each group's template the labels of its node selector, and refuses what is inconsistent.
Status CompleteAndCheck(SimulatedCloud& cloud);

// Adds to `changes` what a cache should know of the cloud as it is described, and to `notes` what
// is of no use. It is what a Scaler's first refresh of that cloud would publish.
Status Describe(SimulatedCloud cloud, ChangeBatch& changes, std::vector<std::string>& notes);

}  // namespace placement::scaling
