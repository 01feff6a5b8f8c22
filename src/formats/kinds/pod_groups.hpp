#pragma once

#include <string>
#include <vector>

#include "placement/io.hpp"
#include "src/formats/text/object.hpp"

namespace placement::io {

struct NamespacedPodGroup {
  std::string namespace_name;
  PodGroup group;
};

[[nodiscard]] inline bool IsPodGroup(const Object& object) {
  return object.Is("scheduling.x-k8s.io", "PodGroup");
}
[[nodiscard]] inline bool IsPodGroup(const ObjectRef& ref) {
  return ref.kind == "PodGroup" && ref.api_version.starts_with("scheduling.x-k8s.io/");
}
[[nodiscard]] NamespacedPodGroup DecodePodGroup(const Object& object);

// Adds `added` over what `groups` has. Where clusters disagree on a group, the highest of each
// number counts, whatever their order.
void Override(const std::vector<NamespacedPodGroup>& added, PodGroups& groups);

// Sets the group that the request's pod names by its label. Fails if there is no such group.
Status JoinPodGroup(const PodGroups& groups, Request& request);

}  // namespace placement::io
