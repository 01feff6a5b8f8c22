#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "placement/cache.hpp"
#include "src/formats/text/object.hpp"

// What autoscalers say of a cluster's nodes, and what they are told of its pods.
namespace placement::io {

inline constexpr std::string_view kAutoscalingAnnotation = "placement/autoscaling";

// Karpenter's NodePool, and the Cluster Autoscaler's status ConfigMap.
[[nodiscard]] std::vector<KindDefinition> AutoscalerKinds();

// From a Cluster's annotations.
[[nodiscard]] std::optional<Autoscaling> DecodeAutoscaling(Value annotations);

[[nodiscard]] EvictionBar DecodeEvictionBar(const Object& pod, const PodController& controller);

}  // namespace placement::io
