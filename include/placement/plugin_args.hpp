#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "placement/model/placement.hpp"
#include "placement/model/pod.hpp"

// Arguments of the built-in plugins, for Profile::args. Engine::Create validates them.
namespace placement {

// A resource, and how much it counts in a score.
struct ResourceWeight {
  std::string name;
  std::int32_t weight = 1;  // 1 to 100.
};

// For "APIEnablement".
struct ApiEnablementArgs {
  // Whether a cluster without status.apiEnablements is taken to serve every API.
  bool unlisted_serves_all = true;
};

// For "SpreadConstraint".
struct SpreadConstraintArgs {
  // Also reject a cluster that lacks a label by which the placement spreads.
  bool requires_labels = true;
};

// For "NodeResourcesFit".
struct NodeResourcesFitArgs {
  enum class Strategy : std::uint8_t { kLeastAllocated, kMostAllocated, kRequestedToCapacityRatio };
  struct ShapePoint {
    std::int32_t utilization = 0;  // 0 to 100, rising.
    std::int32_t score = 0;        // 0 to 10.
  };
  Strategy strategy = Strategy::kLeastAllocated;
  std::vector<ResourceWeight> resources;  // Empty for cpu and memory.
  // For kRequestedToCapacityRatio: the score of a node at each utilization.
  std::vector<ShapePoint> shape;
  // Extended resources that the filter does not check, by name and by the part before the slash.
  std::vector<std::string> ignored_resources;
  std::vector<std::string> ignored_resource_groups;
};

// For "NodeResourcesBalancedAllocation".
struct BalancedAllocationArgs {
  std::vector<std::string> resources;  // Empty for cpu and memory.
};

// For "NodeAffinity": an affinity that every pod has on top of its own.
struct NodeAffinityArgs {
  std::optional<std::vector<NodeSelectorTerm>> added_required;
  std::vector<PreferredNodeTerm> added_preferred;
};

// For "PodTopologySpread".
struct PodTopologySpreadArgs {
  // The constraints of a workload that has none of its own. They select the pods that have the
  // labels of the workload's template.
  std::vector<TopologySpreadConstraint> default_constraints;
  // If `default_constraints` is empty, a Deployment, ReplicaSet or StatefulSet that has a selector
  // gets kube-scheduler's own soft constraints: a skew of 3 by host and of 5 by zone.
  bool system_defaults = true;
};

// For "InterPodAffinity".
struct InterPodAffinityArgs {
  std::int32_t hard_pod_affinity_weight = 1;  // 0 to 100.
  bool ignore_preferred_terms_of_existing_pods = false;
};

// For "NodeOvercommitment".
struct NodeOvercommitmentArgs {
  // Also scale up the resources of nodes that have an overcommit ratio but that no webhook has
  // scaled. This lets you try a ratio out.
  bool apply_to_unscaled_nodes = false;
};

// For "Coscheduling".
struct CoschedulingArgs {
  std::int32_t permit_waiting_seconds = 60;  // For a PodGroup without a timeout of its own.
  // When a member of a PodGroup finds no place, the waiting members are rejected if the group still
  // lacks more than this percentage of its minMember.
  std::int32_t reject_percentage = 10;
};

// For "GpuPacking".
struct GpuPackingArgs {
  std::string resource = "nvidia.com/gpu";
  std::string model_label = "nvidia.com/gpu.product";  // Tells one model of GPU from another.
  std::string driver_prefix = "gpu.";  // A device is a GPU if its driver's name starts with this.
};

// For "NodeAffinityScoring": the multiarch operator's (Cluster)PodPlacementConfig.
struct NodeAffinityScoringArgs {
  struct Platform {
    std::string architecture;  // amd64, arm64, ppc64le or s390x; once in a list.
    std::int32_t weight = 1;   // 1 to 100.
  };
  struct Scoring {
    bool enabled = false;
    std::vector<Platform> platforms;  // At least one, even when disabled.
  };
  struct Namespaced {
    std::string namespace_name;
    std::string name;
    LabelSelector label_selector;
    std::int32_t priority = 0;  // 0 to 255, unique in the namespace.
    std::optional<Scoring> scoring;
  };

  LabelSelector namespace_selector;
  // The architecture that a pod is confined to if its images could not be inspected.
  std::string fallback_architecture;
  std::optional<Scoring> scoring;
  std::vector<Namespaced> namespaced;

  // The architectures of each image, by its name as pods write it.
  std::map<std::string, std::vector<std::string>, std::less<>> image_architectures;
  // Returns the architectures of an image that `image_architectures` lacks, or nullopt if it does
  // not know them. It is called from any thread.
  std::function<std::optional<std::vector<std::string>>(std::string_view image)> inspect_image;
};

// For the cluster scorers "LeastAllocated" and "MostAllocated".
struct ClusterAllocationArgs {
  std::vector<ResourceWeight> resources;  // Empty for cpu and memory.
};

// For the cluster scorer "PreferredClusterAffinity".
struct PreferredClusterAffinityArgs {
  struct Term {
    std::int32_t weight = 1;  // 1 to 100.
    ClusterAffinity preference;
  };
  std::vector<Term> terms;
};

// For the cluster scorer "ClusterLabelValue". A cluster without a number in the label scores 0.
struct ClusterLabelValueArgs {
  std::string label;
  bool prefer_lower = false;
};

}  // namespace placement
