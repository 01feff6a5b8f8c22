#include "src/core/framework/node_scores.hpp"

#include <algorithm>
#include <string>

#include "cache/fleet_data.hpp"
#include "placement/detail/vectorize.hpp"

namespace placement {
namespace {

constexpr auto kGreater = [](std::int32_t a, std::int32_t b) { return std::max(a, b); };

PLACEMENT_VECTORIZED ScoreRange RangeOf(const RowValues& raw, const RowMask& rows) {
  RowValues scored;  // NOLINT(*-member-init): filled next.
  const auto keep = [&](std::size_t row, std::int32_t in_rows) {
    return scored[row] = (raw[row] & in_rows) | (kUnscored & ~in_rows);
  };
  const std::int32_t most = FoldLanes(rows, kUnscored, keep, kGreater);
  // Taking 1 wraps kUnscored round to the top, where it leaves the least alone without a branch.
  std::int32_t below_least = INT32_MAX;
  for (const std::int32_t value : scored) {
    below_least =
        std::min(below_least, static_cast<std::int32_t>(static_cast<std::uint32_t>(value) - 1));
  }
  return most == kUnscored ? ScoreRange() : ScoreRange{below_least + 1, most};
}

// A node's key is total * kRanks + (kRanks - 1 - rank), which orders by total and then by name.
constexpr std::uint32_t kRanks = kBlockRows;

struct Weighted {
  const std::int32_t* scores;
  std::uint32_t weight;  // Times kRanks.

  [[nodiscard]] std::uint32_t At(std::size_t row) const {
    return static_cast<std::uint32_t>(scores[row]) * weight;
  }
};

template <typename... Columns>
inline std::int32_t BestKeyOf(const RowMask& rows, const std::uint8_t* rank_of,
                              const Columns... each) {
  const auto key_of = [&](std::size_t row, std::int32_t in_rows) {
    return static_cast<std::int32_t>(((rank_of[row] ^ (kRanks - 1)) + ... + each.At(row))) &
           in_rows;
  };
  return FoldLanes(rows, 0, key_of, kGreater);
}

constexpr std::size_t kColumnsAtOnce = 3;

PLACEMENT_VECTORIZED std::int32_t BestKey(const RowMask& rows, const std::uint8_t* rank_of,
                                          std::span<const Weighted> columns) {
  if (columns.size() == 2) return BestKeyOf(rows, rank_of, columns[0], columns[1]);
  if (columns.size() == 3) return BestKeyOf(rows, rank_of, columns[0], columns[1], columns[2]);
  return columns.empty() ? BestKeyOf(rows, rank_of) : BestKeyOf(rows, rank_of, columns[0]);
}

PLACEMENT_VECTORIZED RowValues Merge(const std::array<Weighted, kColumnsAtOnce> columns) {
  RowValues sums;  // NOLINT(*-member-init)
  for (std::size_t row = 0; row < kBlockRows; ++row)
    sums[row] =
        static_cast<std::int32_t>(columns[0].At(row) + columns[1].At(row) + columns[2].At(row));
  return sums;
}

// Judges the rows that do not count too, which is quicker.
PLACEMENT_VECTORIZED bool AllInRange(const RowValues& scores) {
  std::uint32_t highest = 0;
  for (const std::int32_t score : scores)
    highest = std::max(highest, static_cast<std::uint32_t>(score));
  return highest <= kMaxScore;
}

void CheckScore(const std::string& plugin, std::int32_t score) {
  if (score >= 0 && score <= kMaxScore) return;
  throw PluginError(plugin, "it gave a node a score outside 0 to 100");
}

}  // namespace

NodeScores::NodeScores(const PodPlan& plan, NodeCycle& cycle) : cycle_(cycle) {
  for (const Stage<NodeScorer>* stage : plan.scorers) {
    NodeScorer::Plan wanted = stage->Call(&NodeScorer::PreScoreCluster, cycle);
    if (wanted.skip) continue;
    wanted.normalize = wanted.normalize && !wanted.same_for_all;
    wanted.bounded = wanted.bounded && !wanted.normalize;
    Layer& layer = layers_.emplace_back(Layer{stage, wanted});
    if (wanted.same_for_all) {
      CheckScore(stage->name, *wanted.same_for_all);
      common_ += *wanted.same_for_all * stage->weight;
    }
    if (wanted.normalize) layer.blocks.resize(cycle.feasible.size());
  }
  for (Layer& layer : layers_) {
    if (!layer.plan.same_for_all) varying_.push_back(&layer);
  }
}

bool NodeScores::keeps_any() const {
  return std::ranges::any_of(layers_, [](const Layer& each) { return !each.blocks.empty(); });
}

void NodeScores::Refresh(std::size_t block) {
  const NodeBlock nodes = cycle_.cluster.block(block);
  const RowMask& feasible = cycle_.feasible[block];
  for (Layer& layer : layers_) {
    if (layer.blocks.empty() || Bounds(layer, block)) continue;
    if (layer.blocks[block] == nullptr) layer.blocks[block] = std::make_unique<Cell>();
    Cell& cell = *layer.blocks[block];
    if (std::exchange(cell.generation, layer.generation) != layer.generation) cell.scored = {};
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
  Reach reach = Reach::kNode;
  for (Layer& layer : layers_) {
    if (layer.plan.same_for_all) continue;
    if (!layer.plan.bounded || !distrusted_.empty()) layer.blocks.resize(cycle_.feasible.size());
    if (!layer.blocks.empty() && layer.blocks[BlockOf(node)] != nullptr)
      layer.blocks[BlockOf(node)]->scored.Set(RowOf(node), false);
    if (layer.plan.coupled &&
        layer.stage->Call(&NodeScorer::UpdateScores, cycle_, node) == Reach::kCluster) {
      ++layer.generation;
      reach = Reach::kCluster;
    }
  }
  return reach;
}

void NodeScores::DistrustBounds(std::size_t block) {
  distrusted_.resize(cycle_.feasible.size());
  distrusted_[block] = true;
}

const RowValues& NodeScores::Final(const Layer& layer, const NodeBlock& nodes, const RowMask& rows,
                                   RowValues& buffer) const {
  if (layer.plan.same_for_all) {
    buffer.fill(*layer.plan.same_for_all);
    return buffer;
  }
  const Cell* cell = layer.blocks.empty() ? nullptr : layer.blocks[nodes.index()].get();
  if (cell == nullptr) {
    layer.stage->Call(&NodeScorer::Score, cycle_, nodes, rows, buffer);
    return buffer;
  }
  if (!layer.plan.normalize) return cell->raw;
  buffer = cell->raw;
  layer.stage->Call(&NodeScorer::NormalizeScore, layer.range, rows, buffer);
  return buffer;
}

NodeScores::Best NodeScores::BestIn(std::size_t block, const detail::NodeBlockData& data,
                                    const detail::NameOrder& order) const {
  const RowMask& feasible = cycle_.feasible[block];
  if (feasible.empty()) return {};
  const NodeBlock nodes = detail::Access::View(data, block);
  alignas(32) std::array<RowValues, kColumnsAtOnce> buffers;  // NOLINT(*-member-init)
  std::array<Weighted, kColumnsAtOnce> columns;               // NOLINT(*-member-init)
  std::size_t count = 0;
  Best best;
  for (const Layer* varying : varying_) {
    const Layer& layer = *varying;
    if (count == kColumnsAtOnce) {
      buffers[0] = Merge(columns);
      columns[0] = {buffers[0].data(), 1};
      count = 1;
    }
    RowValues& buffer = buffers[count];
    const bool bounded = Bounds(layer, block) &&
                         layer.stage->Call(&NodeScorer::Bound, cycle_, nodes, feasible, buffer);
    best.exact = best.exact && !bounded;
    const RowValues& scores = bounded ? buffer : Final(layer, nodes, feasible, buffer);
    if (!bounded && !AllInRange(scores))
      feasible.ForEach([&](std::size_t row) { CheckScore(layer.stage->name, scores[row]); });
    columns[count++] = {scores.data(), static_cast<std::uint32_t>(layer.stage->weight) * kRanks};
  }
  const std::int32_t key = BestKey(feasible, order.rank_of.data(), {columns.data(), count});
  best.total = common_ + key / std::int32_t{kRanks};
  best.row = order.row_at[static_cast<std::uint8_t>(~key)];
  if (!feasible.Test(best.row)) throw std::logic_error("a scorer's bound was outside 0 to 100");
  return best;
}

std::int32_t NodeScores::TotalOf(Slot node) const {
  const NodeBlock nodes = cycle_.cluster.block(BlockOf(node));
  RowValues buffer;  // NOLINT(*-member-init): the row that is read is filled.
  std::int32_t total = common_;
  for (const Layer& layer : layers_) {
    if (layer.plan.same_for_all) continue;
    const std::int32_t score = Final(layer, nodes, RowMask::Of(RowOf(node)), buffer)[RowOf(node)];
    CheckScore(layer.stage->name, score);
    total += score * layer.stage->weight;
  }
  return total;
}

void NodeScores::OwnTotals(std::size_t block, const RowMask& rows, RowValues& totals) const {
  rows.ForEach([&](std::size_t row) { totals[row] = common_; });
  RowValues scores;  // NOLINT(*-member-init): the rows that are read are filled.
  for (const Layer* layer : varying_) {
    if (layer->is_relative()) continue;
    layer->stage->Call(&NodeScorer::Score, cycle_, cycle_.cluster.block(block), rows, scores);
    rows.ForEach([&](std::size_t row) {
      CheckScore(layer->stage->name, scores[row]);
      totals[row] += scores[row] * layer->stage->weight;
    });
  }
}

std::int32_t NodeScores::RawOf(const Layer& layer, Slot node) const {
  RowValues scores;  // NOLINT(*-member-init): the row that is read is filled.
  layer.stage->Call(&NodeScorer::Score, cycle_, cycle_.cluster.block(BlockOf(node)),
                    RowMask::Of(RowOf(node)), scores);
  return scores[RowOf(node)];
}

bool NodeScores::AppendTraits(Slot node, Traits& traits) const {
  return std::all_of(varying_.begin(), varying_.end(), [&](const Layer* layer) {
    if (layer->plan.coupled)
      return layer->stage->Call(&NodeScorer::ScoreTraits, cycle_, node, traits);
    if (layer->plan.normalize) traits.push_back(RawOf(*layer, node));
    return true;
  });
}

void NodeScores::AddRelativeTotals(std::span<const Slot> nodes,
                                   std::span<std::int32_t> totals) const {
  for (const Layer* layer : varying_) {
    if (!layer->is_relative()) continue;
    // The nodes' scores lie side by side, so that one call normalises them all.
    RowValues scores{};
    RowMask rows;
    ScoreRange range;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const std::int32_t raw = scores.at(i) = RawOf(*layer, nodes[i]);
      rows.Set(i);
      if (raw != kUnscored) range = {std::min(range.least, raw), std::max(range.most, raw)};
    }
    if (layer->plan.normalize) layer->stage->Call(&NodeScorer::NormalizeScore, range, rows, scores);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      CheckScore(layer->stage->name, scores[i]);
      totals[i] += scores[i] * layer->stage->weight;
    }
  }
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
    if (layer.plan.unexplained) continue;
    const RowValues& scores = Final(layer, nodes, feasible, buffer);
    std::size_t next = first;
    feasible.ForEach([&](std::size_t row) {
      Assessment& node = out[next++];
      node.scores.push_back({layer.stage->name, std::int64_t{scores[row]} * layer.stage->weight});
      node.score += node.scores.back().score;
    });
  }
}

}  // namespace placement
