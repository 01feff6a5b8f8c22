#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <span>

#include "placement/cache.hpp"
#include "placement/model/admission.hpp"
#include "placement/model/fleet.hpp"
#include "src/formats/text/object.hpp"

// What exists. Every result has passed the model's Validate.
namespace placement::io {

// karmada-search writes the owner of a member here.
inline constexpr std::string_view kOwnerAnnotation = "resource.karmada.io/cached-from-cluster";
// On an exported workload: the version of the export folder's format. Version 1 has none.
inline constexpr std::string_view kFormatAnnotation = "placement/format";
// Holds Cluster::warning.
inline constexpr std::string_view kWarningAnnotation = "placement/warning";

[[nodiscard]] Labels DecodeAnnotations(Value metadata);
[[nodiscard]] Cluster DecodeCluster(const Object& object);
// A node without its name and cluster, and so not validated.
[[nodiscard]] Node DecodeNodeParts(Value metadata, Value spec, Value status);

// The one list of the kinds that the cache stores of a member. To add one, add its entry there.
[[nodiscard]] std::vector<KindDefinition> BuiltInKinds();

[[nodiscard]] PriorityClass DecodePriorityClass(const Object& object);

[[nodiscard]] inline bool IsCluster(const Object& object) {
  return object.Is("cluster.karmada.io", "Cluster");
}
[[nodiscard]] inline bool IsPriorityClass(const Object& object) {
  return object.Is("scheduling.k8s.io", "PriorityClass");
}

}  // namespace placement::io
