#pragma once

#include <span>
#include "placement/model/admission.hpp"
#include "placement/plugin/limit.hpp"

namespace placement {

// Steps of a member's admission. Each changes the pod as the API server would, and returns why the
// pod would be refused, with an empty cause if it would not be.

// Applies the defaults and the bounds of `ranges`, the LimitRanges of the pod's namespace in name
// order.
[[nodiscard]] Limit ApplyLimitRanges(std::span<const LimitRange* const> ranges, PodSpec& pod);
// Applies the pod's RuntimeClass. `found` is the class that the pod names, or null if the cluster
// has none of that name.
[[nodiscard]] Limit ApplyRuntimeClass(const RuntimeClass* found, PodSpec& pod);

}  // namespace placement
