#pragma once

#include <optional>

#include "placement/snapshot.hpp"
#include "src/karmada/estimator/protocol.hpp"

// What a call is about. It carries only a binding's figures, which lack the pods' rules about other
// pods, their ports, volumes and devices, and the overrides.
namespace placement::estimator {

// The call's own figures.
[[nodiscard]] Request RequestOf(const Query& query);

// The workload that the call names, with its real pods where those are known. Nothing if the fleet
// lacks it, or has it with other requests than the call's, as when the fleet is a moment behind.
[[nodiscard]] std::optional<Request> FindWorkload(const Snapshot& fleet, const Query& query);

}  // namespace placement::estimator
