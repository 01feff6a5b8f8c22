#pragma once

#include "placement/document.hpp"
#include "placement/model/pod.hpp"

namespace placement::io {

// Holds a Pod or a pod template to the latest Pod Security Standards, those of Kubernetes 1.34.
[[nodiscard]] PodSecurity JudgeSecurity(Value pod);

}  // namespace placement::io
