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

// The clusters of a fleet and the objects inside them. An object's field `cluster` names the
// cluster that it is in.
namespace placement {

// A kind that a cluster serves.
struct ApiResource {
  std::string api_version;
  std::string kind;
};

// One grade of Karmada's resource models: `count` nodes that each have at least `least` free.
struct ResourceGrade {
  ResourceList least;
  std::int64_t count = 0;
};

// The resource totals of a Cluster's status.resourceSummary.
struct ResourceSummary {
  ResourceList allocatable;
  ResourceList allocated;
  ResourceList allocating;
  // Empty unless the cluster has both resourceModels and allocatableModelings.
  std::vector<ResourceGrade> grades;
};

// One member cluster, as Karmada's Cluster object describes it.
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
  // Says why the data about the cluster may be wrong or out of date. A decision repeats it as a
  // warning if it uses the cluster, and so does a decision that fails.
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
  Labels annotations;  // Each DerivedColumn can read these, but the cache does not keep them.
  std::vector<Taint> taints;
  bool unschedulable = false;
  ResourceList allocatable;
  // Counts toward the limits on a cluster's growth. For a resource that is missing here,
  // `allocatable` is used.
  ResourceList capacity;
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
  bool finished = false;     // Phase Succeeded or Failed.
  bool terminating = false;  // It has a deletionTimestamp.
  // status.startTime, in seconds since 1970. A pod without one counts as the last to have started.
  std::optional<std::int64_t> started;
  bool ready = true;  // Scaling down drops the replicas that are not ready first.

  // These four describe a pending pod.
  bool unschedulable = false;            // The member's scheduler has tried it, and found no node.
  std::int64_t unschedulable_since = 0;  // In seconds since 1970, or 0 if it is not known.
  bool gated = false;                    // It has scheduling gates, so it takes no room yet.
  std::string nominated_node;            // status.nominatedNodeName.

  // A pod that is being resized takes the greatest of three amounts of cpu and memory:
  // - the requests of its spec, unless the resize is infeasible;
  // - `allocated`, which the kubelet has allocated to it;
  // - `actual`, which its containers have been given.
  //
  // The last two include the overhead, and are empty if they are not known.
  ResourceList allocated;
  ResourceList actual;
  bool resize_infeasible = false;

  // If the pod has a controller, `spec` also describes the pod that would replace this one. So fill
  // in the spec's rules about nodes too, such as the tolerations.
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
  // Pods whose eviction has already been taken off `disruptions_allowed`.
  std::vector<std::string> disrupted_pods;
  // The object's selector is {}. As in Kubernetes, the budget then covers every pod of the
  // namespace for an eviction, and no pod for preemption.
  bool selects_all = false;
};

// Each of these checks what the cache demands of an object. Errors name the field as Kubernetes
// spells it.
Status Validate(const Cluster& cluster);
Status Validate(const Node& node);
Status Validate(const CustomNodeResource& resource);
Status Validate(const Pod& pod);
Status Validate(const Namespace& space);
Status Validate(const ResourceQuota& quota);
Status Validate(const PodDisruptionBudget& budget);

}  // namespace placement
