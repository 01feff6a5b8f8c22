#pragma once

#include "placement/model/request.hpp"

namespace placement {

// Whether pods of `after` differ from those of `before` in what they take or where they may run, so
// that the room of the one says nothing of the other. A new image alone changes neither. A template
// without labels is taken to be a binding's replicaRequirements, which omit the rules about pods.
[[nodiscard]] bool TemplateChanged(const PodTemplate& before, const PodTemplate& after);

// The same for whole workloads, sets of components included.
[[nodiscard]] bool TemplateChanged(const Request& before, const Request& after);

// Whether its pods are a binding's replicaRequirements, and not its workload's own templates.
[[nodiscard]] bool HasOnlyFigures(const Request& request);

// Whether other override rules apply. It is false if either has only figures, which do not tell.
[[nodiscard]] bool OverridesChanged(const Request& before, const Request& after);

[[nodiscard]] bool ImagesChanged(const PodSpec& before, const PodSpec& after);

// Whether anything has changed that may start a rolling update. REQUIRES: neither has only figures.
[[nodiscard]] bool MayRoll(const Request& before, const Request& after);

}  // namespace placement
