#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "cache/cluster_data.hpp"

namespace placement::detail {

inline constexpr std::string_view kInstanceTypeLabel = "node.kubernetes.io/instance-type";

using NodeSet = std::vector<RowMask>;  // By block.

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

// A new node like these: with the labels that all of them have, the taints that most have, and the
// least that any offers. REQUIRES: there are some.
[[nodiscard]] NodeTemplate TemplateOf(const ClusterData& cluster, const NodeSet& nodes,
                                      const Interner& interner);

// Of a node with these labels, by CacheOptions::price_tables.
[[nodiscard]] std::optional<double> ListedPriceOf(const LabelSet& labels,
                                                  const CacheOptions& options);

// Whether it runs the control plane.
[[nodiscard]] bool IsControlPlane(const NodeRecord& node);

}  // namespace placement::detail
