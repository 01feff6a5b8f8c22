#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "placement/io.hpp"
#include "src/formats/kinds/fleet.hpp"

namespace placement::io {

// Adds `added` over what `classes` has, in a way that does not depend on their order. Where
// clusters disagree on a class, its highest value counts, and so does a policy of Never. Of several
// global defaults the lowest counts, as in Kubernetes.
void Override(const std::vector<PriorityClass>& added, PriorityClasses& classes);

[[nodiscard]] std::optional<std::int32_t> FindPriority(const PriorityClasses& classes,
                                                       std::string_view name);

}  // namespace placement::io
