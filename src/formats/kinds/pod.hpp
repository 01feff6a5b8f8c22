#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "placement/document.hpp"
#include "placement/model/pod.hpp"

namespace placement::io {

// What a pod that is already on a node means to others. The rules that brought it there are left
// unread, so that a fleet never fails to load over them.
[[nodiscard]] PodSpec DecodeResidentSpec(Value spec);

// A Pod or a pod template that is to be placed, validated. What bears on scheduling but cannot be
// modelled goes to `unchecked`, as does a scheduler other than the default and `scheduler_name`.
[[nodiscard]] PodTemplate DecodePodTemplate(Value pod, std::string_view scheduler_name);

// Karmada's replicaRequirements, as a pod with one container that has no image.
[[nodiscard]] PodTemplate DecodeReplicaRequirements(Value requirements);

struct NodeAffinity {
  std::optional<std::vector<NodeSelectorTerm>> required;
  std::vector<PreferredNodeTerm> preferred;
};
[[nodiscard]] NodeAffinity DecodeNodeAffinity(Value affinity);
[[nodiscard]] PodAffinity DecodePodAffinity(Value affinity);
[[nodiscard]] TopologySpreadConstraint DecodeTopologySpread(Value constraint);

}  // namespace placement::io
