#include "src/core/framework/cluster_stages.hpp"

#include <algorithm>

#include "src/core/framework/reasons.hpp"

namespace placement {

ClusterFilters::ClusterFilters(const Pipeline& pipeline, Cycle& cycle) : cycle_(cycle) {
  active_.reserve(pipeline.cluster_filters.size());
  for (const Stage<ClusterFilter>& stage : pipeline.cluster_filters) {
    if (stage.Call(&ClusterFilter::PreFilter, cycle)) active_.push_back(&stage);
  }
}

RowMask ClusterFilters::Run(std::size_t block, RowMask rows) const {
  const ClusterBlock clusters = cycle_.fleet().block(block);
  for (const Stage<ClusterFilter>* stage : active_) {
    if (rows.empty()) break;
    Selection selection(rows);
    stage->Call(&ClusterFilter::Filter, cycle_, clusters, selection);
    rows = selection.live();
  }
  return rows;
}

std::vector<RowMask> ClusterFilters::Run() const {
  std::vector<RowMask> passed(cycle_.fleet().block_count());
  // Cluster filters work on whole masks, so a block costs about as much as a few dozen rows.
  constexpr std::size_t kCostInRows = 32;
  cycle_.ForEach(passed.size(), passed.size() * kCostInRows, [&](std::size_t block) {
    passed[block] = Run(block, cycle_.fleet().block(block).flags().present);
  });
  return passed;
}

std::vector<std::pair<Slot, Assessment>> ClusterFilters::ExplainRefusals(std::size_t block,
                                                                         RowMask rows) const {
  const FleetView& fleet = cycle_.fleet();
  std::vector<std::pair<Slot, Assessment>> refused;
  for (const Stage<ClusterFilter>* stage : active_) {
    if (rows.empty()) break;
    std::vector<Rejection> log;
    Selection selection(rows, &log);
    stage->Call(&ClusterFilter::Filter, cycle_, fleet.block(block), selection);
    (rows & ~selection.live()).ForEach([&](std::size_t row) {
      Assessment why{.name = fleet.cluster(SlotAt(block, row)).name(),
                     .rejected_by = stage->name,
                     .reasons = ReasonsOf(log, row)};
      // A filter may come upon its reasons in the arbitrary order of an index.
      std::ranges::sort(why.reasons);
      refused.emplace_back(SlotAt(block, row), std::move(why));
    });
    rows = selection.live();
  }
  return refused;
}

std::vector<Assessment> ClusterFilters::ExplainRefusals() const {
  std::vector<Assessment> refused;
  for (std::size_t block = 0; block < cycle_.fleet().block_count(); ++block) {
    for (auto& each : ExplainRefusals(block, cycle_.fleet().block(block).flags().present))
      refused.push_back(std::move(each.second));
  }
  return refused;
}

std::vector<ClusterScoreColumn> ScoreClusters(const Pipeline& pipeline, Cycle& cycle,
                                              std::span<Candidate> candidates) {
  std::vector<ClusterScoreColumn> columns;
  const std::span<const Candidate> all = candidates;
  for (const Stage<ClusterScorer>& stage : pipeline.cluster_scorers) {
    if (!stage.Call(&ClusterScorer::PreScore, cycle, all)) continue;
    columns.push_back({&stage.name, std::vector<std::int32_t>(all.size())});
    const std::span scores(columns.back().scores);
    cycle.ForEach((all.size() + kBlockRows - 1) / kBlockRows, all.size(), [&](std::size_t run) {
      const std::size_t first = run * kBlockRows;
      const std::size_t count = std::min(kBlockRows, all.size() - first);
      stage.Call(&ClusterScorer::Score, cycle, all.subspan(first, count),
                 scores.subspan(first, count));
    });
    stage.Call(&ClusterScorer::NormalizeScore, cycle, scores);
    const bool steers = stage.Call(&ClusterScorer::steers_division);
    for (std::size_t i = 0; i < scores.size(); ++i) {
      if (scores[i] < 0 || scores[i] > kMaxScore) {
        throw PluginError(stage.name, "it gave a cluster a score outside 0 to 100");
      }
      scores[i] *= stage.weight;
      candidates[i].score += scores[i];
      if (steers) candidates[i].preference += scores[i];
    }
  }
  return columns;
}

}  // namespace placement
