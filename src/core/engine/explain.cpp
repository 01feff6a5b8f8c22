#include "src/core/engine/explain.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_set>
#include "src/core/engine/remedies/growth.hpp"
#include "src/core/engine/remedies/preemption.hpp"

namespace placement {
namespace {

// Positions in attempt.candidates.
std::vector<std::size_t> RankOrder(const Attempt& attempt) {
  const std::span<const Candidate> all = attempt.candidates;
  std::vector<std::size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order,
                    [&](std::size_t a, std::size_t b) { return RanksBefore(all[a], all[b]); });
  return order;
}

std::vector<Assessment> AssessNodes(const Attempt& attempt, Slot cluster) {
  const Evaluation& eval = attempt.eval;
  if (eval.pods.empty() || !attempt.HasNodes(cluster)) return {};
  return NodeAssigner(eval.plan(cluster, 0), eval.data.clusters[cluster], eval.splitter).Explain();
}

ClusterExplanation ExplainCandidate(const Attempt& attempt, std::size_t position) {
  const Candidate& candidate = attempt.candidates[position];
  ClusterExplanation out{.cluster = {.name = attempt.eval.fleet.cluster(candidate.slot).name(),
                                     .score = candidate.score},
                         .nodes = AssessNodes(attempt, candidate.slot)};
  for (const ClusterScoreColumn& column : attempt.score_columns) {
    out.cluster.scores.push_back({*column.plugin, column.scores[position]});
  }
  if (attempt.eval.units() > 0) {
    const bool capped = attempt.eval.pipeline.repairs();
    out.available = capped ? std::min(candidate.room, candidate.cap) : candidate.room;
    out.limited_by = attempt.LimitOf(candidate).cause;
  }
  return out;
}

}  // namespace

Explanation Explain(const Attempt& attempt) {
  const std::vector<std::size_t> order = RankOrder(attempt);
  std::size_t rows = 0;
  for (const Candidate& each : attempt.candidates)
    rows += attempt.eval.fleet.cluster(each.slot).node_count();
  Explanation explanation;
  explanation.clusters.resize(order.size());
  attempt.eval.splitter.ForEach(order.size(), rows, [&](std::size_t i) {
    explanation.clusters[i] = ExplainCandidate(attempt, order[i]);
  });
  std::vector<Assessment> refused = attempt.filters().ExplainRefusals();
  std::ranges::sort(refused, {}, &Assessment::name);
  for (Assessment& cluster : refused)
    explanation.clusters.push_back({.cluster = std::move(cluster)});
  return explanation;
}

void ExplainRemedies(const Attempt& attempt, bool preempts, Explanation& explanation) {
  const Evaluation& eval = attempt.eval;
  if (eval.units() == 0 || eval.pods.empty() || !(preempts || attempt.may_grow())) return;
  attempt.eval.splitter.ForEach(explanation.clusters.size(), 0, [&](std::size_t i) {
    ClusterExplanation& each = explanation.clusters[i];
    const std::optional<Slot> slot = eval.fleet.Find(each.cluster.name);
    if (!slot || !each.cluster.rejected_by.empty()) return;
    const Candidate& cluster =
        *std::ranges::lower_bound(attempt.candidates, *slot, {}, &Candidate::slot);
    if (attempt.HasGroups(*slot)) each.growth = ExplainGrowth(attempt, cluster);
    if (preempts && attempt.HasRealNodes(*slot))
      each.preemption = ExplainPreemption(attempt, cluster);
  });
}

void AddAlternatives(const Attempt& attempt, std::size_t top, Decision& decision) {
  const std::span<Candidate* const> chosen = attempt.chosen.clusters;
  const std::unordered_set<const Candidate*> used(chosen.begin(), chosen.end());
  for (const std::size_t position : RankOrder(attempt)) {
    const Candidate& candidate = attempt.candidates[position];
    if (decision.alternatives.size() == top) break;
    if (used.contains(&candidate)) continue;
    decision.alternatives.push_back(
        {attempt.eval.fleet.cluster(candidate.slot).name(), candidate.score});
  }
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    ClusterDecision& cluster = decision.clusters[i];
    std::unordered_set<std::string_view> picked;
    for (const NodeDecision& node : cluster.nodes) picked.insert(node.name);
    for (Assessment& node : AssessNodes(attempt, chosen[i]->slot)) {
      if (cluster.alternatives.size() == top || !node.rejected_by.empty()) break;
      if (!picked.contains(node.name))
        cluster.alternatives.push_back({std::move(node.name), node.score});
    }
  }
}

}  // namespace placement
