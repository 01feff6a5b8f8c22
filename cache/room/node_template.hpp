#pragma once

#include <string_view>

#include "cache/cluster_data.hpp"

namespace placement::detail {

// Whether Kubernetes or an autoscaler sets a taint of this key for the node's present condition,
// as it does node.kubernetes.io/not-ready. A new node would not have it.
[[nodiscard]] bool IsConditionTaint(std::string_view key);

// Whether the pod exists only because its node does. See PodController::is_per_node.
[[nodiscard]] inline bool IsPerNode(const Resident& pod) {
  return pod.pod_class->controller && !pod.pod_class->controller->spec;
}

// A new node like this one. It starts with what the node's DaemonSets and static pods request.
// REQUIRES: the node is present.
[[nodiscard]] NodeTemplate TemplateLike(const ClusterData& cluster, Slot node,
                                        const Interner& interner);

}  // namespace placement::detail
