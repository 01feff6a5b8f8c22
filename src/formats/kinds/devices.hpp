#pragma once

#include <vector>

#include "placement/cache.hpp"

namespace placement::io {

// The kinds of resource.k8s.io. Files may also have them as v1beta1 wrote them.
[[nodiscard]] std::vector<KindDefinition> DeviceKinds();

}  // namespace placement::io
