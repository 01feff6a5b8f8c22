#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "placement/model/object.hpp"
#include "placement/model/quantity.hpp"
#include "placement/model/selector.hpp"

// What a cluster's autoscaler says of its nodes. The cache finds node groups by the pool labels of
// the nodes themselves, and these objects tell how far each may grow.
namespace placement {

// A NodePool of Karpenter.
struct NodePool {
  static constexpr ObjectKind kKind{"NodePool"};
  static constexpr std::string_view kLabel = "karpenter.sh/nodepool";  // Names a node's pool.

  std::string cluster;
  std::string name;
  Labels labels;  // New nodes get these labels and `taints`.
  std::vector<Taint> taints;
  std::vector<Requirement> requirements;
  // Limits on the total capacity of the pool's nodes. The key "nodes" limits their number.
  ResourceList limits;
  std::optional<std::int32_t> replicas;  // Set for a static pool, which pods do not enlarge.
  bool ready = true;
  bool frozen = false;  // A disruption budget lets none of its nodes go.
};

// The Cluster Autoscaler's status ConfigMap.
struct AutoscalerStatus {
  static constexpr ObjectKind kKind{"ConfigMap", /*namespaced=*/true};
  static constexpr std::string_view kName = "cluster-autoscaler-status";

  struct Group {
    std::string id;  // The cloud's name for it.
    std::int32_t min_size = 0;
    std::int32_t max_size = 0;
    std::int32_t target_size = 0;  // Without the machines that are overdue.
    bool stuck = false;            // It is unhealthy, or the autoscaler is backing off from it.
  };

  std::string cluster;
  std::string namespace_name;
  std::string name;
  std::vector<Group> groups;
};

// How far a cluster can grow, as its Cluster's annotation placement/autoscaling says. This is for a
// cluster whose autoscaler cannot be read.
struct Autoscaling {
  struct Bounds {
    std::int32_t min_size = 0;
    std::int32_t max_size = 0;
  };

  // Without `pools`, every kind of node may be added until the cluster has this many.
  std::optional<std::int32_t> max_nodes;
  std::map<std::string, Bounds, std::less<>> pools;  // If there are any, no other pool grows.
  // A node label that names a node's pool, in addition to the clouds' well-known labels.
  std::string pool_label;
  ResourceList node;  // What a new node offers, for a cluster whose nodes are not known.
};

// Hourly prices of nodes, by their label node.kubernetes.io/instance-type.
struct PriceTable {
  // The table applies to nodes with these labels. If several tables have a price for a node, the
  // one with the most labels here is used.
  Labels node_selector;
  std::map<std::string, double, std::less<>> hourly;
};

// Whether the labels include one by which a cloud or an autoscaler names a node's pool.
[[nodiscard]] bool HasPoolLabel(const Labels& labels);

}  // namespace placement
