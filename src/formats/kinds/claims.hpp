#pragma once

#include <string_view>

#include "placement/document.hpp"
#include "placement/model/pod.hpp"

// What a pod asks of volumes and devices.
namespace placement::io {

// Reads the `volumes` and `resourceClaims` of a pod's `spec`.
void DecodeClaims(Value spec, PodSpec& pod);
// For a pod that exists: its ephemeral volumes and its templates get the names of their claims.
void NameOwnClaims(const Object& object, PodClaims& claims);
// Adds the volumeClaimTemplates of a workload's `spec` to the pod that its `template` gave. With a
// `set_name`, the claims go by ordinal as a StatefulSet's do. Without one, each pod's are new.
void AddClaimTemplates(Value spec, std::string_view set_name, PodSpec& pod);

}  // namespace placement::io
