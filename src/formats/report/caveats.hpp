#pragma once

#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <utility>

#include "placement/whatif.hpp"

namespace placement::io {

// What some decisions cost or leave open. A summary that only counted the placed would hide it.
class Caveats {
 public:
  // Counts the decision's clusters, or those of its partial placement.
  void Add(const Decision& decision);

  // Counts the pods that it strands, the workloads without their data, and the blocked drains.
  void AddSideEffects(const Scenario& scenario);

  // Counts the clusters of `after` that were given more of some resource than they have.
  // REQUIRES: `before` is in name order.
  void AddOverfilled(std::span<const ClusterUse> before, std::span<const ClusterUse> after);

  // Whether "fits" would promise too much. Nodes that a group can add are room like any other.
  [[nodiscard]] bool doubtful() const;

  [[nodiscard]] std::size_t new_nodes() const { return new_nodes_; }
  // "3 nodes to add at 1.20 an hour".
  [[nodiscard]] std::string DescribeNewNodes() const;

  // "3 nodes to add at 1.20 an hour and 1 pod to evict", or nothing.
  [[nodiscard]] std::string ToString() const;
  // The same after ", with ", or nothing.
  [[nodiscard]] std::string ToClause() const;

 private:
  void AddCluster(const ClusterDecision& cluster);

  std::size_t new_nodes_ = 0;
  double hourly_price_ = 0;
  bool priced_ = true;  // Whether every new node has a price.
  std::size_t unplaced_ = 0;
  std::size_t ownerless_ = 0, without_data_ = 0, blocked_drains_ = 0;
  // Sets, since independent decisions may name one victim, and many decisions lack the same fact.
  std::set<std::pair<std::string, std::string>> evicted_;  // Cluster and pod.
  std::set<std::string> rejected_;
  std::set<std::string> overfilled_;
  std::set<std::tuple<std::string, std::string, std::string>> unchecked_;
};

}  // namespace placement::io
