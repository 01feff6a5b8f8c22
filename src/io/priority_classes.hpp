#pragma once

#include <vector>

#include "placement/io.hpp"
#include "src/io/decode/fleet.hpp"

namespace placement::io {

// Adds `added` over what `classes` has, in a way that does not depend on their order. Where
// clusters disagree on a class, its highest value counts. Of several global defaults the lowest
// counts, as in Kubernetes.
void Override(const std::vector<PriorityClass>& added, PriorityClasses& classes);

}  // namespace placement::io
