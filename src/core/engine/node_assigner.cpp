// The assigner keeps, for each block of 256 nodes, the rows that pass the filters and the block's
// best node. Choosing a node is then a walk over the blocks' winners. After a replica is placed,
// only its own node is filtered and its own block scored again, unless a plugin reports that the
// replica reaches further, as a spread over zones does.
//
// A block's best score may be only an upper bound, computed from floats. The leader is therefore
// scored exactly before it is taken, and a block whose bound proves too high is scored exactly.

#include "src/core/engine/node_assigner.hpp"

#include <algorithm>

#include "cache/fleet_data.hpp"

namespace placement {
namespace {

using Kind = NodeFilters::Kind;

}  // namespace

NodeAssigner::NodeAssigner(const PodPlan& plan, const detail::ClusterData& cluster,
                           WorkSplitter splitter, const Selector& among, const NodeTies* ties)
    : cluster_(&cluster),
      splitter_(splitter),
      ties_(ties),
      filters_(plan, detail::Access::View(cluster)),
      blocks_(cluster.block_count()),
      feasible_(cluster.block_count()),
      scores_(plan, FilterAll(among)) {
  Rank();
}

NodeCycle& NodeAssigner::FilterAll(const Selector& among) {
  NodeCycle& cycle = filters_.cycle();
  const bool coupled = filters_.coupled();
  splitter_.ForEachBlock(blocks_.size(), [&](std::size_t index) {
    const detail::NodeBlockData& block = cluster_->block(index);
    const NodeBlock nodes = detail::Access::View(block, index);
    const RowMask rows =
        among.empty() ? block.present : among.Select(nodes.labels(), block.present);
    const RowMask local = blocks_[index].local = filters_.Run(Kind::kLocal, nodes, rows);
    feasible_[index] = coupled ? filters_.Run(Kind::kCoupled, nodes, local) : local;
  });
  cycle.feasible = feasible_;
  return cycle;
}

void NodeAssigner::Rank() {
  const auto for_each_stale = [&](const auto& work) {
    const auto stale = static_cast<std::size_t>(std::ranges::count(blocks_, true, &Block::stale));
    splitter_.ForEach(blocks_.size(), stale * kBlockRows, [&](std::size_t index) {
      if (blocks_[index].stale) work(index);
    });
  };
  if (scores_.keeps_any()) for_each_stale([&](std::size_t index) { scores_.Refresh(index); });
  if (scores_.UpdateRanges()) {
    for (Block& block : blocks_) block.stale = true;
  }
  for_each_stale([&](std::size_t index) {
    Block& block = blocks_[index];
    block.stale = false;
    const detail::NodeBlockData& nodes = cluster_->block(index);
    const NodeScores::Best best = scores_.BestIn(
        index, nodes, ties_ != nullptr ? ties_->Within(index) : nodes.order.OrDefault());
    block.best = {SlotAt(index, best.row), best.total};
    block.exact = best.exact;
  });
}

NodeAssigner::Block* NodeAssigner::Leader() {
  std::int32_t highest = -1;
  for (const Block& block : blocks_) highest = std::max(highest, block.best.score);
  if (highest < 0) return nullptr;
  const auto name = [&](const Block& block) -> const std::string& {
    return cluster_->block(BlockOf(block.best.node)).name(RowOf(block.best.node));
  };
  const auto precedes = [&](const Block& a, const Block& b) {
    return ties_ != nullptr ? ties_->Prefers(a.best.node, b.best.node) : name(a) < name(b);
  };
  Block* leader = nullptr;
  for (Block& block : blocks_) {
    if (block.best.score == highest && (leader == nullptr || precedes(block, *leader)))
      leader = &block;
  }
  return leader;
}

// A node that reaches its bound has beaten every other, since none exceeds its own.
const NodeAssigner::Pick* NodeAssigner::Best() {
  while (Block* leader = Leader()) {
    const std::int32_t bound = leader->best.score;
    if (leader->exact || scores_.TotalOf(leader->best.node) == bound) return &leader->best;
    // Like nodes are overrated alike, so the blocks that tie are not tried one by one.
    for (std::size_t index = 0; index < blocks_.size(); ++index) {
      if (blocks_[index].exact || blocks_[index].best.score != bound) continue;
      scores_.DistrustBounds(index);
      blocks_[index].stale = true;
    }
    Rank();
  }
  return nullptr;
}

void NodeAssigner::Charge(Slot node) {
  NodeCycle& cycle = filters_.cycle();
  if (!fork_) {
    cluster_ = &fork_.emplace(*cluster_);
    cycle.cluster = detail::Access::View(*cluster_);
    resident_ = detail::ResidentOf(cycle.replica);
  }
  fork_->Occupy(node, *resident_, cycle.interner);
}

void NodeAssigner::Absorb(Slot node) {
  const ClusterView& cluster = filters_.cycle().cluster;
  const std::size_t home = BlockOf(node);
  const RowMask row = RowMask::Of(RowOf(node));
  const RowMask local = filters_.Run(Kind::kLocal, cluster.block(home), row);
  blocks_[home].local.Set(RowOf(node), !local.empty());
  blocks_[home].stale = true;
  if (filters_.AddReplica(node) == Reach::kNode) {
    feasible_[home].Set(RowOf(node),
                        !filters_.Run(Kind::kCoupled, cluster.block(home), local).empty());
  } else {
    splitter_.ForEachBlock(blocks_.size(), [&](std::size_t index) {
      const RowMask now = filters_.Run(Kind::kCoupled, cluster.block(index), blocks_[index].local);
      if (std::exchange(feasible_[index], now) != now) blocks_[index].stale = true;
    });
  }
  if (scores_.AddReplica(node) == Reach::kCluster) {
    for (Block& block : blocks_) block.stale = true;
  }
  Rank();
}

void NodeAssigner::Inherit(std::span<const Pick> earlier) {
  picks_.assign(earlier.begin(), earlier.end());
  listed_ = charged_ = picks_.size();
}

bool NodeAssigner::Take(Slot node) {
  if (!feasible_[BlockOf(node)].Test(RowOf(node))) return false;
  picks_.push_back({node, scores_.TotalOf(node)});
  return true;
}

bool NodeAssigner::TakePreferred() {
  for (auto node = preferred_.begin(); node != preferred_.end(); ++node) {
    if (!Take(*node)) continue;
    preferred_.erase(node);
    return true;
  }
  return false;
}

bool NodeAssigner::PlaceUpTo(std::size_t count) {
  while (picks_.size() < count) {
    if (charged_ < picks_.size()) {
      const Slot last = picks_[charged_++].node;
      Charge(last);
      Absorb(last);
    }
    if (TakePreferred()) continue;
    const Pick* best = Best();
    if (best == nullptr) return false;
    picks_.push_back(*best);
  }
  return true;
}

const detail::ClusterData& NodeAssigner::Finish() {
  if (charged_ < picks_.size()) Charge(picks_[charged_++].node);
  for (; listed_ < charged_; ++listed_) fork_->List(picks_[listed_].node, resident_);
  return *cluster_;
}

std::vector<Assessment> NodeAssigner::Explain() const {
  std::vector<Assessment> nodes;
  nodes.reserve(cluster_->node_count());
  for (std::size_t index = 0; index < blocks_.size(); ++index) scores_.Explain(index, nodes);
  filters_.ExplainRefusals(nodes);
  std::ranges::sort(nodes, [](const Assessment& a, const Assessment& b) {
    if (a.rejected_by.empty() != b.rejected_by.empty()) return a.rejected_by.empty();
    return a.score != b.score ? a.score > b.score : a.name < b.name;
  });
  return nodes;
}

}  // namespace placement
