#include "src/framework/node_scores.hpp"

#include <algorithm>
#include <string>

#include "placement/plugin/vectorize.hpp"

namespace placement {
namespace {

PLACEMENT_VECTORIZED ScoreRange RangeOf(const RowValues& raw, const RowMask& rows) {
  // Taking 1 wraps kUnscored round to the top, where it leaves the least alone without a branch.
  std::int32_t below_least = INT32_MAX;
  std::int32_t most = INT32_MIN;
  ForEachMaskedLane(rows, [&](std::size_t row, std::int32_t in_rows) {
    const std::int32_t value = (raw[row] & in_rows) | (kUnscored & ~in_rows);
    most = std::max(most, value);
    below_least =
        std::min(below_least, static_cast<std::int32_t>(static_cast<std::uint32_t>(value) - 1));
  });
  return most == kUnscored ? ScoreRange() : ScoreRange{below_least + 1, most};
}

// Adds a weighted column to `start` or, if that is negative, to the totals so far. Returns whether
// every score was in range, those of rows that do not count included.
PLACEMENT_VECTORIZED bool Accumulate(const std::int32_t* __restrict scores, std::int32_t weight,
                                     std::int32_t start, std::int32_t* __restrict totals) {
  if (start >= 0) std::fill_n(totals, kBlockRows, start);
  std::uint32_t highest = 0;
  for (std::size_t row = 0; row < kBlockRows; ++row) {
    const auto score = static_cast<std::uint32_t>(scores[row]);
    highest = std::max(highest, score);
    totals[row] = static_cast<std::int32_t>(static_cast<std::uint32_t>(totals[row]) +
                                            score * static_cast<std::uint32_t>(weight));
  }
  return highest <= kMaxScore;
}

void CheckScore(const std::string& plugin, std::int32_t score) {
  if (score >= 0 && score <= kMaxScore) return;
  throw PluginError(plugin, "it gave a node a score outside 0 to 100");
}

}  // namespace

NodeScores::NodeScores(const PodPlan& plan, NodeCycle& cycle) : cycle_(cycle) {
  for (const Stage<NodeScorer>* stage : plan.scorers) {
    const NodeScorer::Plan wanted = stage->Call(&NodeScorer::PreScoreCluster, cycle);
    if (wanted.skip) continue;
    Layer& layer = layers_.emplace_back(Layer{stage, wanted});
    if (wanted.same_for_all) {
      CheckScore(stage->name, *wanted.same_for_all);
      common_ += *wanted.same_for_all * stage->weight;
    } else {
      layer.blocks.resize(cycle.feasible.size());
    }
  }
}

bool NodeScores::keeps_any() const {
  return keeps_all_ || std::any_of(layers_.begin(), layers_.end(),
                                   [](const Layer& each) { return each.plan.normalize; });
}

void NodeScores::Refresh(std::size_t block) {
  const NodeBlock nodes = cycle_.cluster.block(block);
  const RowMask& feasible = cycle_.feasible[block];
  for (Layer& layer : layers_) {
    if (layer.blocks.empty() || !(keeps_all_ || layer.plan.normalize)) continue;
    if (layer.blocks[block] == nullptr) layer.blocks[block] = std::make_unique<Cell>();
    Cell& cell = *layer.blocks[block];
    const RowMask missing = feasible & ~cell.scored;
    if (!missing.empty() && cell.scored.empty()) {
      layer.stage->Call(&NodeScorer::Score, cycle_, nodes, missing, cell.raw);
    } else if (!missing.empty()) {
      RowValues fresh;  // NOLINT(*-member-init): Score fills the rows that are read.
      layer.stage->Call(&NodeScorer::Score, cycle_, nodes, missing, fresh);
      missing.ForEach([&](std::size_t row) { cell.raw[row] = fresh[row]; });
    }
    cell.scored |= missing;
    if (layer.plan.normalize)
      cell.range = feasible.empty() ? ScoreRange() : RangeOf(cell.raw, feasible);
  }
}

bool NodeScores::UpdateRanges() {
  bool changed = false;
  for (Layer& layer : layers_) {
    if (!layer.plan.normalize) continue;
    ScoreRange range;
    for (const std::unique_ptr<Cell>& cell : layer.blocks) {
      range = {std::min(range.least, cell->range.least), std::max(range.most, cell->range.most)};
    }
    changed = std::exchange(layer.range, range) != range || changed;
  }
  return changed;
}

Reach NodeScores::AddReplica(Slot node) {
  keeps_all_ = true;
  Reach reach = Reach::kNode;
  for (Layer& layer : layers_) {
    if (layer.blocks.empty()) continue;
    if (const auto& cell = layer.blocks[BlockOf(node)]) cell->scored.Set(RowOf(node), false);
    if (layer.plan.coupled &&
        layer.stage->Call(&NodeScorer::UpdateScores, cycle_, node) == Reach::kCluster) {
      for (const std::unique_ptr<Cell>& cell : layer.blocks) {
        if (cell != nullptr) cell->scored = {};
      }
      reach = Reach::kCluster;
    }
  }
  return reach;
}

const RowValues& NodeScores::Final(const Layer& layer, std::size_t block, RowValues& buffer) const {
  if (layer.plan.same_for_all) {
    buffer.fill(*layer.plan.same_for_all);
    return buffer;
  }
  const Cell* cell = layer.blocks[block].get();
  if (cell == nullptr) {
    layer.stage->Call(&NodeScorer::Score, cycle_, cycle_.cluster.block(block),
                      cycle_.feasible[block], buffer);
    return buffer;
  }
  if (!layer.plan.normalize) return cell->raw;
  buffer = cell->raw;
  layer.stage->Call(&NodeScorer::NormalizeScore, layer.range, cycle_.feasible[block], buffer);
  return buffer;
}

void NodeScores::Totals(std::size_t block, RowValues& totals) const {
  RowValues buffer{};
  std::int32_t start = common_;
  for (const Layer& layer : layers_) {
    if (layer.blocks.empty()) continue;
    const RowValues& scores = Final(layer, block, buffer);
    if (Accumulate(scores.data(), layer.stage->weight, std::exchange(start, -1), totals.data()))
      continue;
    cycle_.feasible[block].ForEach(
        [&](std::size_t row) { CheckScore(layer.stage->name, scores[row]); });
  }
  if (start >= 0) totals.fill(start);
}

void NodeScores::Explain(std::size_t block, std::vector<Assessment>& out) const {
  const NodeBlock nodes = cycle_.cluster.block(block);
  const RowMask& feasible = cycle_.feasible[block];
  if (feasible.empty()) return;
  const std::size_t first = out.size();
  feasible.ForEach([&](std::size_t row) {
    out.push_back({.name = nodes.name(row)});
    out.back().scores.reserve(layers_.size());
  });
  RowValues buffer{};
  for (const Layer& layer : layers_) {
    if (layer.plan.idle) continue;
    const RowValues& scores = Final(layer, block, buffer);
    std::size_t next = first;
    feasible.ForEach([&](std::size_t row) {
      Assessment& node = out[next++];
      node.scores.push_back({layer.stage->name, std::int64_t{scores[row]} * layer.stage->weight});
      node.score += node.scores.back().score;
    });
  }
}

}  // namespace placement
