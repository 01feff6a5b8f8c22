#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "placement/status.hpp"

namespace placement::generator {

// Synthetic fleets, as `placement generate` writes them. Link placement::io.

// The kinds of request to generate, and how often each occurs.
struct RequestMix {
  // The relative odds of each way to divide replicas. None is negative, and at least one is
  // positive.
  int dynamic_weight = 2;
  int aggregated = 1;
  int duplicated = 1;
  int static_weight = 1;

  std::int32_t min_replicas = 3;
  std::int32_t max_replicas = 40;
  // These are percentages of the requests. The first two do not apply to requests with static
  // weights, which name up to four clusters.
  int production_percent = 60;  // Want clusters with the label env=prod.
  int spread_percent = 25;      // Want two or three clusters, as Duplicated ones always do.
  int node_claim_percent = 50;  // Want amd64 nodes, or tolerate spot ones.
};

// The size and the shape of a generated fleet.
struct GeneratorOptions {
  std::uint64_t seed = 1;
  int clusters = 100;         // At least 1.
  int regions = 10;           // At least 1. Each has three zones.
  int nodes_per_cluster = 0;  // With 0, clusters have summaries only.
  int pods_per_node = 0;      // At most 100. Together they fill about half of the node.
  int larger_clusters = 0;    // This many, from the first on, have one more node.
  RequestMix mix;
  // Nodes have 50 labels and 50 images. Pods and requests have the labels and rules of Helm charts,
  // in up to 2,000 namespaces with quotas.
  bool realistic = false;

  [[nodiscard]] int NodesOf(int cluster) const {
    return nodes_per_cluster + (cluster < larger_clusters ? 1 : 0);
  }
};

// "region0", "region1" and so on.
[[nodiscard]] std::string RegionName(int index);

// What WriteFleet generates: the fleet, and how many bindings and requests go with it.
struct Recipe {
  GeneratorOptions fleet;
  int nodes = 0;  // The number of nodes in all clusters together. It must agree with `fleet`.
  int bindings = 0;
  int requests = 0;
};

// Writes `folder`/fleet and `folder`/requests.jsonl, and returns the number of pods. The folder
// must be new or empty, and is left as it was on an error. `progress` returns false to cancel. The
// same recipe gives the same bytes at any number of threads.
Result<std::size_t> WriteFleet(
    const Recipe& recipe, const std::filesystem::path& folder, int threads,
    const std::function<bool(std::size_t done, std::size_t total)>& progress);

}  // namespace placement::generator
