#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "placement/cache.hpp"
#include "placement/model/request.hpp"
#include "src/generator/random.hpp"

// Synthetic fleets and requests. The same options give the same objects on every platform.
namespace placement::generator {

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
  int larger_clusters = 0;    // This many, from the first on, have one more node.
  RequestMix mix;

  [[nodiscard]] int NodesOf(int cluster) const {
    return nodes_per_cluster + (cluster < larger_clusters ? 1 : 0);
  }
};

[[nodiscard]] std::string ClusterName(int index);
[[nodiscard]] std::string RegionName(int index);

// The cluster `index` of the fleet, followed by its nodes and their pods. Clusters do not depend on
// each other, so a fleet can be streamed or made in parallel.
//
// Clusters have the labels env (prod or staging) and tier (core, edge or burst), and the provider
// aws, gcp or onprem; without nodes, those of onprem are the smallest. Nodes have 16 to 96 cores
// and one of eight values of the label pool, and every tenth has the taint spot=true:NoSchedule.
[[nodiscard]] ChangeBatch GenerateCluster(const GeneratorOptions& options, int index);

// Takes a node or a pod. Returning false stops the stream.
using MemberSink = std::function<bool(Change&& member)>;

// The same objects one at a time. The cluster comes last, once its summary is known, and is absent
// if `sink` stopped the stream.
[[nodiscard]] std::optional<Cluster> StreamCluster(const GeneratorOptions& options, int index,
                                                   const MemberSink& sink);

// The draws of requests and of bindings, which are apart from each other and from every cluster's.
[[nodiscard]] Random RequestDraws(const GeneratorOptions& options);
[[nodiscard]] Random BindingDraws(const GeneratorOptions& options);

// A Deployment named `prefix` and `index`, whose pods have that name as their label app.
[[nodiscard]] Request DrawRequest(const GeneratorOptions& options, Random& random, int index,
                                  std::string_view prefix = "app");

// Deployments named app0, app1 and so on. Nearly each has a pod shape of its own, so that
// remembered answers do not help.
[[nodiscard]] std::vector<Request> GenerateRequests(const GeneratorOptions& options, int count);

}  // namespace placement::generator
