#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "placement/model/placement.hpp"
#include "src/core/model/policy.hpp"
#include "src/formats/text/object.hpp"

namespace placement::io {

// Holds replicaLimits and maxPercent, as JSON or YAML, on objects whose schema has no such fields.
inline constexpr std::string_view kRulesAnnotation = "placement/rules";

// `spec.placement` and the rules annotation of a policy, binding or PlacementRequest, validated, as
// a policy that has no name and selects nothing. Unknown fields are refused.
// `if_absent` is the division of an object without a placement.
[[nodiscard]] PropagationPolicy DecodePlacementOf(const Object& object, Division if_absent);

[[nodiscard]] ClusterAffinity DecodeClusterAffinity(Value value);
[[nodiscard]] ResourceSelector DecodeResourceSelector(Value value);

[[nodiscard]] bool IsPolicy(const Object& object);
[[nodiscard]] PropagationPolicy DecodePolicy(const Object& object);

}  // namespace placement::io
