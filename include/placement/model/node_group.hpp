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

// What the engine needs to know of a node group to plan new nodes in it.
struct NodeGroupInfo {
  std::string cluster;
  std::string name;
  std::int32_t min_size = 0;
  std::int32_t max_size = 0;
  std::int32_t target_size = 0;
  // What a new node is like. If it has no allocatable, the cache takes that from the group's
  // present nodes.
  NodeTemplate fresh;
  std::optional<double> hourly_price;  // Of one node.

  // The group's present nodes are those that `node_names` lists and, unless `node_selector` is
  // empty, those that have all of its labels.
  Labels node_selector;
  std::vector<std::string> node_names;

  // The group has failed recently. It gets no new nodes, and nodes that were planned but not
  // ordered are forgotten.
  bool backing_off = false;
  // Set for a group that could be made from this machine type, and does not exist yet.
  std::string machine_type;
  // For a group that was created from a machine type: the name under which it was offered, if the
  // provider then gave it another.
  std::string created_from;

  // No autoscaler is known to enlarge the group. So no decision counts on new nodes in it, but
  // Rightsize may propose some.
  bool by_hand = false;

  // Bounds that it shares with the cluster's other groups of the same pool.
  struct Pool {
    std::string name;
    std::int32_t min_size = 0;
    // Limits on the total capacity of the pool's nodes. The key "nodes" limits their number.
    ResourceList maximums;

    bool operator==(const Pool&) const = default;
  };
  Pool pool;
};

// The limits and prices that apply to all of one cluster's node groups.
struct ScalingInfo {
  // The hourly price of a pod, as a sum over what it requests.
  struct PodRates {
    double base = 0;
    double per_core = 0;
    double per_gibibyte = 0;
    double per_gpu = 0;
  };

  std::string cluster;
  // Limits on the total capacity of the cluster's nodes: "cpu" in cores, "memory" in bytes,
  // "nodes", or a type of GPU.
  std::map<std::string, std::int64_t, std::less<>> maximums;
  std::string gpu_label;  // Its value is a node's type of GPU.
  std::string gpu_resource = "nvidia.com/gpu";
  std::optional<PodRates> pod_rates;
};

// Errors name the field as a NodeGroup object spells it.
Status Validate(const NodeGroupInfo& group);
Status Validate(const ScalingInfo& scaling);

}  // namespace placement
