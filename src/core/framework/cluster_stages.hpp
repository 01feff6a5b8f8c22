#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "placement/decision.hpp"
#include "src/core/framework/pipeline.hpp"

// The loops that run cluster filters and scorers.
namespace placement {

class ClusterFilters {
 public:
  // Runs PreFilter.
  ClusterFilters(const Pipeline& pipeline, Cycle& cycle);

  // The same filters, without another PreFilter, as they answer in another context.
  ClusterFilters(const ClusterFilters& prepared, const Cycle& cycle)
      : cycle_(cycle), active_(prepared.active_) {}

  // By block, the clusters that pass.
  [[nodiscard]] std::vector<RowMask> Run() const;
  // Those of the block's `rows` that pass.
  [[nodiscard]] RowMask Run(std::size_t block, RowMask rows) const;
  // Each refused cluster with the first filter that refuses it, in any order.
  [[nodiscard]] std::vector<Assessment> ExplainRefusals() const;
  [[nodiscard]] std::vector<std::pair<Slot, Assessment>> ExplainRefusals(std::size_t block,
                                                                         RowMask rows) const;

 private:
  const Cycle& cycle_;
  std::vector<const Stage<ClusterFilter>*> active_;
};

// One scorer's weighted scores, in the order of the candidates.
struct ClusterScoreColumn {
  const std::string* plugin;
  std::vector<std::int32_t> scores;
};

// Sets each candidate's score and preference, and returns the parts.
std::vector<ClusterScoreColumn> ScoreClusters(const Pipeline& pipeline, Cycle& cycle,
                                              std::span<Candidate> candidates);

}  // namespace placement
