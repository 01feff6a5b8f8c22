#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <span>

#include "placement/cache.hpp"
#include "placement/model/fleet.hpp"
#include "src/formats/text/object.hpp"

// What exists. Every result has passed the model's Validate.
namespace placement::io {

// karmada-search writes the owner of a member here.
inline constexpr std::string_view kOwnerAnnotation = "resource.karmada.io/cached-from-cluster";
// Holds Cluster::warning.
inline constexpr std::string_view kWarningAnnotation = "placement/warning";

[[nodiscard]] Labels DecodeAnnotations(Value metadata);
[[nodiscard]] Cluster DecodeCluster(const Object& object);
// A node without its name and cluster, and so not validated.
[[nodiscard]] Node DecodeNodeParts(Value metadata, Value spec, Value status);

// The one list of the kinds that the cache stores of a member. To add one, add its entry there.
[[nodiscard]] std::vector<KindDefinition> BuiltInKinds();

struct PriorityClass {
  std::string name;
  std::int32_t value = 0;
  bool global_default = false;
  bool may_preempt = true;
};
[[nodiscard]] PriorityClass DecodePriorityClass(const Object& object);

[[nodiscard]] inline bool IsCluster(const Object& object) {
  return object.Is("cluster.karmada.io", "Cluster");
}
[[nodiscard]] inline bool IsPriorityClass(const Object& object) {
  return object.Is("scheduling.k8s.io", "PriorityClass");
}

}  // namespace placement::io
