#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "placement/simulated_provider.hpp"
#include "src/formats/text/object.hpp"

// What a cluster can grow by, and at what price.
namespace placement::io {

[[nodiscard]] SimulatedGroup DecodeNodeGroup(const Object& object);
[[nodiscard]] SimulatedMachineType DecodeMachineType(const Object& object);
// Sets the limits, GPU names and pod rates of `cloud`.
void DecodeClusterScaling(const Object& object, SimulatedCloud& cloud);

// A MachineDeployment, MachineSet or MachinePool.
[[nodiscard]] bool IsClusterApiGroup(const Object& object);
// The MachineDeployment that a MachineSet belongs to, or empty.
[[nodiscard]] std::string_view DeploymentOf(const Object& object);
// Absent if the autoscaler would not take the object for a group.
[[nodiscard]] std::optional<SimulatedGroup> DecodeClusterApiGroup(const Object& object);

}  // namespace placement::io
