#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "placement/model/overrides.hpp"

namespace placement::detail {

// Overrides that give each of the named clusters a pod of its own. Null if there are none.
[[nodiscard]] std::shared_ptr<const Overrides> PodsByCluster(
    std::vector<std::pair<std::string, PodTemplate>> pods);

}  // namespace placement::detail
