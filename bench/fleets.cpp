#include "bench/fleets.hpp"

#include <utility>

#include "bench/suite.hpp"

namespace placement::bench {
namespace {

// More pods would mostly lengthen the loading: a decision reads their sums.
Scale WithNodes(std::string name, int clusters, int nodes) {
  return {std::move(name),
          {.clusters = clusters, .nodes_per_cluster = nodes / clusters, .pods_per_node = 1}};
}

}  // namespace

std::vector<Scale> SummaryFleets() {
  return {{"small", {.clusters = 200}},
          {"100-clusters", {.clusters = 100}},
          {"1k-clusters", {.clusters = 1000}},
          {"10k-clusters", {.clusters = 10'000}}};
}

std::vector<Scale> NodeFleets() {
  return {WithNodes("small", 12, 600), WithNodes("10k-nodes", 100, 10'000),
          WithNodes("100k-nodes", 100, 100'000), WithNodes("1M-nodes", 100, 1'000'000),
          WithNodes("1M-nodes-10k-clusters", 10'000, 1'000'000)};
}

std::vector<Scale> LoneClusters() {
  return {WithNodes("small", 1, 300), WithNodes("1k-nodes-1-cluster", 1, 1000),
          WithNodes("10k-nodes-1-cluster", 1, 10'000),
          WithNodes("100k-nodes-1-cluster", 1, 100'000),
          WithNodes("1M-nodes-1-cluster", 1, 1'000'000)};
}

Cache& SharedFleet::cache() {
  if (!cache_) {
    Cache& empty = Reset();
    StreamFleet(options_, [&](const ChangeBatch& changes) { ExpectOk(empty.Apply(changes)); });
  }
  return *cache_;
}

Cache& SharedFleet::Reset() {
  cache_ = std::make_unique<Cache>(CreateEngine({}).cache_options());
  return *cache_;
}

}  // namespace placement::bench
