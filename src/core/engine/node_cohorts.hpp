#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cache/cluster_data.hpp"
#include "src/core/engine/node_ties.hpp"
#include "src/core/framework/node_scores.hpp"

namespace placement {

struct NodePick {
  Slot node = 0;
  std::int32_t score = 0;
};

// A cluster's feasible nodes, in cohorts of equal Traits, each a heap by the nodes' own scores.
//
// Under a spread over zones, each replica changes the score of every node. But it does not change
// the order within a cohort, so the best node is among the cohorts' first. A replica then costs as
// much as there are cohorts, however many nodes they have.
class NodeCohorts {
 public:
  // All three must outlive it. Ties go by name if `ties` is null.
  NodeCohorts(const NodeScores& scores, const detail::ClusterData& cluster, const NodeTies* ties)
      : scores_(scores), cluster_(cluster), ties_(ties) {}

  // Returns false if a scorer cannot tell its traits, or if there are too many cohorts to gain.
  // The cohorts are of no use after that.
  bool Add(std::size_t block, const RowMask& rows);

  // Removes the best node and returns it.
  std::optional<NodePick> TakeBest();

 private:
  struct Member {
    std::int32_t own = 0;
    Slot node = 0;
    const std::string* name = nullptr;
  };

  [[nodiscard]] bool IsWorse(const Member& a, const Member& b) const;

  const NodeScores& scores_;
  const detail::ClusterData& cluster_;
  const NodeTies* ties_;
  std::map<Traits, std::vector<Member>> cohorts_;  // None is empty.
  Traits traits_;                                  // These three are only kept for their memory.
  std::vector<Slot> firsts_;
  std::vector<std::int32_t> totals_;
};

}  // namespace placement
