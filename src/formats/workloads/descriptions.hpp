#pragma once

#include <span>
#include "placement/io.hpp"
#include "src/formats/workloads/expansion.hpp"

namespace placement::io {

// One entry of an EngineConfiguration's `workloadKinds`.
[[nodiscard]] WorkloadDescription DecodeWorkloadDescription(Value entry);

[[nodiscard]] std::span<const WorkloadDescription> BuiltInDescriptions();

// Null if none of them is of that kind.
[[nodiscard]] const WorkloadDescription* FindDescription(std::span<const WorkloadDescription> all,
                                                         std::string_view api_version,
                                                         std::string_view kind);

void ExpandAsDescribed(const WorkloadDescription& description, const Object& object,
                       Expansion& out);

}  // namespace placement::io
