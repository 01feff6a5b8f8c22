#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "placement/model/fleet.hpp"

// Capacity that does not exist yet, as the cache holds it. A Scaler fills it in from a provider.
namespace placement {

// A freshly started node.
struct NodeTemplate {
  Node node;                      // Its cluster and name are not used.
  std::vector<PodTemplate> pods;  // What it starts with, such as DaemonSets' pods.
};

// What deciding needs of a NodeGroup.
struct NodeGroupInfo {
  std::string cluster;
  std::string name;
  std::int32_t min_size = 0;
  std::int32_t max_size = 0;
  std::int32_t target_size = 0;
  NodeTemplate fresh;  // If it has no allocatable, the cache takes it from the present nodes.
  std::optional<double> hourly_price;  // Of one node.

  // Its present nodes are those with all of these labels, if there are any, and those named here.
  Labels node_selector;
  std::vector<std::string> node_names;

  // It gets no new nodes, and planned ones that were not ordered are forgotten.
  bool backing_off = false;
  // Set for a group that could be made from this machine type, and does not exist yet.
  std::string machine_type;
  std::string created_from;  // The name that it had before it existed, if that was another.

  // No autoscaler is known to enlarge it. So no decision counts on new nodes, but Rightsize may
  // propose some.
  bool by_hand = false;

  // Bounds that it shares with the cluster's other groups of the same pool.
  struct Pool {
    std::string name;
    std::int32_t min_size = 0;
    ResourceList maximums;  // On the capacity of all their nodes, and on "nodes".

    bool operator==(const Pool&) const = default;
  };
  Pool pool;
};

// What holds for all of one cluster's groups.
struct ScalingInfo {
  // The hourly price of a pod, as a sum over what it requests.
  struct PodRates {
    double base = 0;
    double per_core = 0;
    double per_gibibyte = 0;
    double per_gpu = 0;
  };

  std::string cluster;
  // Over the capacity of all nodes: "cpu" in cores, "memory" in bytes, "nodes", or a type of GPU.
  std::map<std::string, std::int64_t, std::less<>> maximums;
  std::string gpu_label;  // Its value is a node's type of GPU.
  std::string gpu_resource = "nvidia.com/gpu";
  std::optional<PodRates> pod_rates;
};

// Errors name the field as a NodeGroup object spells it.
Status Validate(const NodeGroupInfo& group);
Status Validate(const ScalingInfo& scaling);

}  // namespace placement
