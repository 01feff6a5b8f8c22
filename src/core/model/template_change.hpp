#pragma once

#include "placement/model/request.hpp"

namespace placement {

// Whether pods of `after` differ from those of `before` in what they take or where they may run, so
// that the room of the one says nothing of the other. A new image alone changes neither. A template
// without labels is taken to be a binding's replicaRequirements, which omit the rules about pods.
[[nodiscard]] bool TemplateChanged(const PodTemplate& before, const PodTemplate& after);

// The same for whole workloads, sets of components included.
[[nodiscard]] bool TemplateChanged(const Request& before, const Request& after);

}  // namespace placement
