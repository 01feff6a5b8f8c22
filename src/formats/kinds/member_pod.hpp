#pragma once

#include <optional>

#include "placement/model/fleet.hpp"
#include "src/formats/text/object.hpp"

namespace placement::io {

// A pod of a member cluster with its status, but without its name and cluster, so not validated.
[[nodiscard]] Pod DecodeMemberPod(const Object& object);

// The entry of metadata.ownerReferences that manages the object.
[[nodiscard]] std::optional<Value> FindController(Value metadata);

}  // namespace placement::io
