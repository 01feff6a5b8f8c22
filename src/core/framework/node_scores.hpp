#pragma once

#include <boost/container/small_vector.hpp>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "cache/columns/node_block.hpp"
#include "placement/decision.hpp"
#include "src/core/framework/pod_plan.hpp"

namespace placement {

// The node scorers' columns for one pod shape in one cluster. A node is scored again only after it
// has been forgotten. Calls for different blocks may run at once.
class NodeScores {
 public:
  // Runs PreScoreCluster. REQUIRES: cycle.feasible is set, and `cycle` outlives this.
  NodeScores(const PodPlan& plan, NodeCycle& cycle);
  NodeScores(const NodeScores&) = delete;
  NodeScores& operator=(const NodeScores&) = delete;

  // If not, Refresh has nothing to do.
  [[nodiscard]] bool keeps_any() const;
  // Scores the block's feasible nodes that lack a score.
  void Refresh(std::size_t block);
  // Gathers the ranges that Refresh found. If it returns true, any node's total may have changed.
  bool UpdateRanges();
  // Forgets what a replica on `node` has outdated. REQUIRES: cycle.feasible is up to date.
  Reach AddReplica(Slot node);

  struct Best {
    std::int32_t total = -1;  // Negative if no node is feasible.
    std::size_t row = 0;
    bool exact = true;  // If not, no node's total is higher, but this one's may be lower.
  };
  // The block's feasible node with the highest weighted sum, and of those the first in `order`.
  // These throw if a scorer left 0..kMaxScore.
  [[nodiscard]] Best BestIn(std::size_t block, const detail::NodeBlockData& data,
                            const detail::NameOrder& order) const;
  [[nodiscard]] std::int32_t TotalOf(Slot node) const;
  // From now on, BestIn is exact for the block. It needs a Refresh first.
  void DistrustBounds(std::size_t block);

  // A node's total has two parts. Its own depends on nothing but the node, and the relative one on
  // the other nodes too. These three keep no scores, and need no Refresh.
  void OwnTotals(std::size_t block, const RowMask& rows, RowValues& totals) const;
  // Nodes with equal traits have equal relative parts. Returns false if a scorer cannot tell them.
  bool AppendTraits(Slot node, Traits& traits) const;
  // REQUIRES: each feasible node has the traits of one of `nodes`, which are at most kBlockRows.
  void AddRelativeTotals(std::span<const Slot> nodes, std::span<std::int32_t> totals) const;

  // Appends the block's feasible nodes, with each scorer's part.
  void Explain(std::size_t block, std::vector<Assessment>& out) const;

 private:
  struct Cell {
    RowValues raw{};
    RowMask scored;
    ScoreRange range;
    std::uint32_t generation = 0;  // `scored` holds only while the layer has the same.
  };
  struct Layer {
    const Stage<NodeScorer>* stage;
    NodeScorer::Plan plan;
    // A final score is kept only once a second replica is placed: until then it is used once, and
    // storing it would push the nodes' columns out of the processor's cache.
    std::vector<std::unique_ptr<Cell>> blocks;
    ScoreRange range;
    std::uint32_t generation = 0;

    [[nodiscard]] bool is_relative() const { return plan.normalize || plan.coupled; }
  };

  [[nodiscard]] std::int32_t RawOf(const Layer& layer, Slot node) const;
  [[nodiscard]] bool Bounds(const Layer& layer, std::size_t block) const {
    return layer.plan.bounded && (distrusted_.empty() || !distrusted_[block]);
  }
  // The layer's final scores of `rows`: its own column, or `buffer` filled in.
  const RowValues& Final(const Layer& layer, const NodeBlock& nodes, const RowMask& rows,
                         RowValues& buffer) const;

  NodeCycle& cycle_;
  boost::container::small_vector<Layer, 8> layers_;
  boost::container::small_vector<Layer*, 8> varying_;  // Those without same_for_all.
  std::vector<bool> distrusted_;                       // By block; empty until one is.
  std::int32_t common_ = 0;                            // What every node gets.
};

}  // namespace placement
