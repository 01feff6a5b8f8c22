#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "placement/cache.hpp"
#include "placement/model/request.hpp"

// Synthetic fleets and requests. The same options give the same objects on every platform.
namespace placement::bench {

inline constexpr std::string_view kHostnameLabel = "kubernetes.io/hostname";
inline constexpr std::string_view kZoneLabel = "topology.kubernetes.io/zone";
inline constexpr std::string_view kArchLabel = "kubernetes.io/arch";

struct RequestMix {
  // The odds of each division. None is negative, and at least one is positive.
  int dynamic_weight = 2;
  int aggregated = 1;
  int duplicated = 1;
  int static_weight = 1;

  std::int32_t min_replicas = 3;
  std::int32_t max_replicas = 40;
  // Neither applies to static weights, which name up to four clusters.
  int production_percent = 60;  // Want clusters with the label env=prod.
  int spread_percent = 25;      // Want two or three clusters, as Duplicated ones always do.
  int node_claim_percent = 50;  // Want amd64 nodes, or tolerate spot ones.
};

struct GeneratorOptions {
  std::uint64_t seed = 1;
  int clusters = 100;         // At least 1.
  int regions = 10;           // At least 1. Each has three zones.
  int nodes_per_cluster = 0;  // With 0, clusters have summaries only.
  int pods_per_node = 0;      // At most 100. Together they fill about half of the node.
  RequestMix mix;
};

[[nodiscard]] std::string ClusterName(int index);

// The cluster `index` of the fleet, followed by its nodes and their pods. Clusters do not depend on
// each other, so a fleet can be streamed or made in parallel.
//
// Clusters have the labels env (prod or staging) and tier (core, edge or burst), and the provider
// aws, gcp or onprem; without nodes, those of onprem are the smallest. Nodes have 16 to 96 cores
// and one of eight values of the label pool, and every tenth has the taint spot=true:NoSchedule.
[[nodiscard]] ChangeBatch GenerateCluster(const GeneratorOptions& options, int index);

// Deployments named app0, app1 and so on. Nearly each has a pod shape of its own, so that
// remembered answers do not help.
[[nodiscard]] std::vector<Request> GenerateRequests(const GeneratorOptions& options, int count);

}  // namespace placement::bench
