// The assigner keeps, for each block of 256 nodes, the rows that pass the filters and the block's
// best node. Choosing a node is then a walk over the blocks' winners. After a replica is placed,
// only its own node is filtered and its own block scored again, unless a plugin reports that the
// replica reaches further, as a spread over zones does.
//
// A block's best score may be only an upper bound, computed from floats. The leader is therefore
// scored exactly before it is taken, and a block whose bound proves too high is scored exactly.
//
// Where many replicas are left and each would score many nodes again, NodeCohorts takes over. It
// makes the same picks.

#include "src/core/engine/node_assigner.hpp"

#include <algorithm>
#include <atomic>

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
  Refresh();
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

void NodeAssigner::Refresh() {
  if (scores_.keeps_any()) {
    const auto stale = static_cast<std::size_t>(std::ranges::count(blocks_, true, &Block::stale));
    splitter_.ForEach(blocks_.size(), stale * kBlockRows, [&](std::size_t index) {
      if (blocks_[index].stale) scores_.Refresh(index);
    });
  }
  const bool all_changed = scores_.UpdateRanges();
  for (Block& block : blocks_)
    block.unranked = std::exchange(block.stale, false) || all_changed || block.unranked;
}

void NodeAssigner::Rank() {
  const auto rows =
      static_cast<std::size_t>(std::ranges::count(blocks_, true, &Block::unranked)) * kBlockRows;
  steady_rows_ += rows;
  splitter_.ForEach(blocks_.size(), rows, [&](std::size_t index) {
    Block& block = blocks_[index];
    if (!std::exchange(block.unranked, false)) return;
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
std::optional<NodeAssigner::Pick> NodeAssigner::Best() {
  if (cohorts_ != nullptr) return cohorts_->TakeBest();
  Rank();
  while (Block* leader = Leader()) {
    const std::int32_t bound = leader->best.score;
    if (leader->exact || scores_.TotalOf(leader->best.node) == bound) return leader->best;
    // Like nodes are overrated alike, so the blocks that tie are not tried one by one.
    for (std::size_t index = 0; index < blocks_.size(); ++index) {
      if (blocks_[index].exact || blocks_[index].best.score != bound) continue;
      scores_.DistrustBounds(index);
      blocks_[index].stale = true;
    }
    Refresh();
    Rank();
  }
  return std::nullopt;
}

void NodeAssigner::UseCohortsIfFaster(std::size_t replicas) {
  // Costs in rows scored: of sorting a node into its cohort, of a pick there, and of a walk past
  // one block.
  constexpr std::size_t kSetUp = 64;
  constexpr std::size_t kPick = 384;
  constexpr std::size_t kWalk = 8;
  constexpr std::size_t kFewestSteady = 8;
  if (steady_replicas_ < kFewestSteady || cohorts_ != nullptr || !may_use_cohorts_ ||
      next_preferred_ < preferred_.size())
    return;
  const std::size_t each = steady_rows_ / steady_replicas_ + kWalk * blocks_.size();
  if (each <= kPick || (each - kPick) * replicas < kSetUp * kBlockRows * blocks_.size()) return;
  cohorts_ = std::make_unique<NodeCohorts>(scores_, *cluster_, ties_);
  for (std::size_t index = 0; index < blocks_.size() && may_use_cohorts_; ++index)
    may_use_cohorts_ = cohorts_->Add(index, feasible_[index]);
  if (!may_use_cohorts_) cohorts_.reset();
}

void NodeAssigner::LeaveCohorts() {
  if (std::exchange(cohorts_, nullptr) == nullptr) return;
  for (Block& block : blocks_) block.stale = true;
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
  const Reach reach = filters_.cycle().feasible_reach = filters_.AddReplica(node);
  feasible_[home].Set(RowOf(node),
                      !filters_.Run(Kind::kCoupled, cluster.block(home), local).empty());
  ++steady_replicas_;
  if (reach == Reach::kCluster) {
    has_reached_others_ = true;
    std::atomic<bool> changed = false;
    splitter_.ForEachBlock(blocks_.size(), [&](std::size_t index) {
      const RowMask now = filters_.Run(Kind::kCoupled, cluster.block(index), blocks_[index].local);
      if (std::exchange(feasible_[index], now) == now) return;
      blocks_[index].stale = true;
      changed.store(true, std::memory_order_relaxed);
    });
    if (changed) {
      LeaveCohorts();
      steady_replicas_ = steady_rows_ = 0;
    }
  }
  const bool rescores_all = scores_.AddReplica(node) == Reach::kCluster;
  if (cohorts_ != nullptr) {
    splitter_.CheckDeadline();
    may_use_cohorts_ = cohorts_->Add(home, feasible_[home] & row);
    if (may_use_cohorts_) return;
    LeaveCohorts();
  }
  if (rescores_all) {
    for (Block& block : blocks_) block.stale = true;
  }
  Refresh();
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
  const auto left = std::span(preferred_).subspan(next_preferred_);
  const auto taken = std::ranges::find_if(left, [&](Slot node) { return Take(node); });
  if (taken == left.end()) return false;
  std::shift_right(left.begin(), taken + 1, 1);
  ++next_preferred_;
  return true;
}

bool NodeAssigner::PlaceUpTo(std::size_t count) {
  while (picks_.size() < count) {
    if (charged_ < picks_.size()) {
      const Slot last = picks_[charged_++].node;
      Charge(last);
      Absorb(last);
    }
    if (TakePreferred()) continue;
    UseCohortsIfFaster(count - picks_.size());
    const std::optional<Pick> best = Best();
    if (!best) return false;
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
