#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "placement/model/autoscaler.hpp"
#include "placement/model/object.hpp"
#include "placement/model/pod.hpp"
#include "placement/model/quantity.hpp"
#include "placement/model/selector.hpp"
#include "placement/status.hpp"

// What exists: clusters and the objects inside them. A member's `cluster` names its owner.
namespace placement {

struct ApiResource {
  std::string api_version;
  std::string kind;
};

// One grade of Karmada's resource models: `count` nodes that each have at least `least` free.
struct ResourceGrade {
  ResourceList least;
  std::int64_t count = 0;
};

struct ResourceSummary {
  ResourceList allocatable;
  ResourceList allocated;
  ResourceList allocating;
  // Empty unless the cluster has both resourceModels and allocatableModelings.
  std::vector<ResourceGrade> grades;
};

struct Cluster {
  std::string name;
  Labels labels;
  std::string provider;
  std::string region;
  std::vector<std::string> zones;
  std::vector<Taint> taints;
  bool ready = true;
  bool deleting = false;
  std::vector<ApiResource> apis;  // Empty if the cluster does not say.
  std::optional<ResourceSummary> summary;
  // A doubt about what is known of it. Decisions that use it, or fail beside it, repeat this.
  std::string warning;
  Labels annotations;  // For plugins.
  // No Cluster object describes it, so the cache sets `region` and `zones` from its nodes' labels.
  bool implied = false;
  std::optional<Autoscaling> autoscaling;
};

struct NodeImage {
  std::string name;
  std::int64_t size_bytes = 0;
};

struct Node {
  std::string cluster;
  std::string name;
  Labels labels;
  Labels annotations;  // Seen by derived columns, then dropped.
  std::vector<Taint> taints;
  bool unschedulable = false;
  ResourceList allocatable;
  ResourceList capacity;  // For limits on growth. Allocatable stands in for what is missing.
  std::vector<NodeImage> images;  // One entry for each name of each image.
};

// Katalyst's companion object of the node with the same name.
struct CustomNodeResource {
  std::string cluster;
  std::string name;
  Labels annotations;
};

// The workload that would replace a pod. It is in the pod's namespace. For the pod of a
// Deployment it is the Deployment, not the ReplicaSet, and for a static pod it is the Node.
struct PodController {
  std::string api_version;
  std::string kind;  // Empty if the pod has no controller.
  std::string name;

  // Whether its pods exist only because their nodes do, as those of a DaemonSet.
  [[nodiscard]] bool is_per_node() const { return kind == "DaemonSet" || kind == "Node"; }
};

// A pod without spec.node_name is pending. In the default profile it takes its room before any
// request does, on a node where it fits. A pod that has finished uses nothing.
struct Pod {
  std::string cluster;
  std::string namespace_name = "default";
  std::string name;
  Labels labels;
  PodSpec spec;
  bool finished = false;                // Phase Succeeded or Failed.
  bool terminating = false;             // It has a deletionTimestamp.
  std::optional<std::int64_t> started;  // status.startTime, in seconds; absent for the latest.
  bool ready = true;                    // Scaling down drops the replicas that are not ready first.

  // These four describe a pending pod.
  bool unschedulable = false;            // The member's scheduler has tried it, and found no node.
  std::int64_t unschedulable_since = 0;  // In seconds, if that is known.
  bool gated = false;                    // It has scheduling gates, so it takes no room yet.
  std::string nominated_node;            // status.nominatedNodeName.

  // A pod that is being resized holds the greatest of three sums of cpu and memory: that of its
  // spec, unless the resize is infeasible; what the kubelet has allocated; and what the containers
  // have been given. The latter two include the overhead, and are empty if they are not known.
  ResourceList allocated;
  ResourceList actual;
  bool resize_infeasible = false;

  // With a controller, `spec` also stands for the pod that would replace this one. So give it the
  // rules about nodes too, such as the tolerations.
  PodController controller;
  EvictionBar eviction_bar = EvictionBar::kNone;
};

struct Namespace {
  std::string cluster;
  std::string name;
  Labels labels;
};

struct ResourceQuota {
  std::string cluster;
  std::string namespace_name = "default";
  std::string name;
  ResourceList hard;  // status.hard, else spec.hard.
  ResourceList used;
  // scopeSelector's expressions, keyed by scope name; each of spec.scopes is one with kExists.
  std::vector<Requirement> scopes;
};

struct PodDisruptionBudget {
  static constexpr ObjectKind kKind = ObjectKind::kPodDisruptionBudget;

  std::string cluster;
  std::string namespace_name = "default";
  std::string name;
  LabelSelector selector;  // An empty one covers no pod.
  std::int32_t disruptions_allowed = 0;
  std::vector<std::string> disrupted_pods;  // Already counted.
  // Its selector is {}. An eviction takes that for every pod of the namespace, and preemption for
  // none.
  bool selects_all = false;
};

// What the cache demands of each object. Errors name the field as Kubernetes spells it.
Status Validate(const Cluster& cluster);
Status Validate(const Node& node);
Status Validate(const CustomNodeResource& resource);
Status Validate(const Pod& pod);
Status Validate(const Namespace& space);
Status Validate(const ResourceQuota& quota);
Status Validate(const PodDisruptionBudget& budget);

}  // namespace placement
