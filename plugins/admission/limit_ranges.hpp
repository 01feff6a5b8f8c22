#pragma once

#include <span>
#include "placement/model/admission.hpp"
#include "placement/plugin/cluster_plugin.hpp"

namespace placement::admission {

// Gives the pod the defaults of the API server and of the namespace's LimitRanges, which are in
// name order. Returns why it would be refused, with an empty cause if it would not be.
[[nodiscard]] Limit ApplyLimitRanges(std::span<const LimitRange* const> ranges, PodSpec& pod);

}  // namespace placement::admission
