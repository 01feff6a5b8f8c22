#pragma once

#include <string>

#include "placement/model/fleet.hpp"
#include "placement/model/request.hpp"

// The model as Kubernetes objects, each one line of JSON without a line break, which the decoders
// read back as it was. Where the model keeps only that a time or a deadline is set, a fixed one
// stands in. Warnings and `unchecked` are not written.
namespace placement::io {

[[nodiscard]] std::string Encode(const Cluster& cluster);

// Their cluster is not written: the file's folder must name it.
[[nodiscard]] std::string Encode(const Node& node);
[[nodiscard]] std::string Encode(const Pod& pod);
// REQUIRES: it has no scopes.
[[nodiscard]] std::string Encode(const ResourceQuota& quota);

// A ResourceBinding or, for a workload without a namespace, a ClusterResourceBinding. Unless it was
// read from one, it is named as Karmada would. Of the pod it keeps
// what replicaRequirements can hold. What Karmada's Placement lacks goes in the rules annotation.
[[nodiscard]] std::string EncodeBinding(const Request& request);

// It keeps the workload's name but not its kind, and no priority but the pod's.
[[nodiscard]] std::string EncodePlacementRequest(const Request& request);

}  // namespace placement::io
