#include "builtin.hpp"
#include "common/normalize.hpp"
#include "placement/detail/tally.hpp"
#include "placement/detail/tolerations.hpp"
#include "placement/plugin/node_plugin.hpp"

namespace placement {
namespace {

// Calls visit(rows) for each PreferNoSchedule taint that the pod does not tolerate.
template <typename Visit>
void ForEachUnwelcome(const NodeCycle& cycle, const NodeBlock& nodes, const Visit& visit) {
  if (nodes.soft_tainted().empty()) return;
  nodes.taints().ForEach([&](const TaintEntry& taint, const RowMask& rows) {
    if (taint.effect == TaintEffect::kPreferNoSchedule &&
        !Tolerates(cycle.replica.pod->spec.tolerations, taint)) {
      visit(rows);
    }
  });
}

// Refuses nodes with a hard taint that the pod does not tolerate, and prefers those with fewer
// soft.
class TaintToleration final : public NodeFilter, public NodeScorer {
 public:
  Verdict PreFilterCluster(NodeCycle& cycle) const override {
    return cycle.cluster.has_hard_tainted() ? Verdict::kRun : Verdict::kSkip;
  }

  [[nodiscard]] Interest InterestOf(const NodeCycle& /*cycle*/) const override {
    return kNodesOnly;
  }

  void Filter(const NodeCycle& cycle, const NodeBlock& nodes, Selection& selection) const override {
    selection.Drop(BarredNodes(nodes, cycle.replica.pod->spec.tolerations),
                   {.text = "node(s) had untolerated taint(s)", .resolvable = false});
  }

  [[nodiscard]] std::string DescribeRefusal(const NodeCycle& cycle,
                                            std::span<const RowMask> refused) const override {
    Tally taints;
    for (std::size_t index = 0; index < refused.size(); ++index) {
      cycle.cluster.block(index).taints().ForEach(
          [&](const TaintEntry& taint, const RowMask& rows) {
            if (Bars(taint, cycle.replica.pod->spec.tolerations))
              taints.Add(ToString(Taint{taint.key.text(), taint.value.text(), taint.effect}),
                         (rows & refused[index]).count());
          });
    }
    const std::vector<Tally::Entry> sorted = taints.Sorted();
    if (sorted.empty()) return {};
    return "untolerated taint " + sorted[0].first +
           (sorted.size() > 1 ? ", and " + sorted[1].first : "") +
           (sorted.size() > 2 ? ", among others" : "");
  }

  Plan PreScoreCluster(NodeCycle& cycle) const override {
    if (!cycle.cluster.has_soft_tainted()) return {.same_for_all = kMaxScore};
    bool any = false;
    for (std::size_t index = 0; index < cycle.cluster.block_count() && !any; ++index) {
      ForEachUnwelcome(cycle, cycle.cluster.block(index), [&](const RowMask&) { any = true; });
    }
    return any ? Plan{.normalize = true} : Plan{.same_for_all = kMaxScore};
  }

  void Score(const NodeCycle& cycle, const NodeBlock& nodes, const RowMask& rows,
             RowValues& scores) const override {
    scores.fill(0);
    ForEachUnwelcome(cycle, nodes, [&](const RowMask& tainted) {
      (tainted & rows).ForEach([&](std::size_t row) { ++scores[row]; });
    });
  }

  void NormalizeScore(const ScoreRange& range, const RowMask& rows,
                      RowValues& scores) const override {
    ScaleScores(range, 0, 1, std::max(range.most, 1), rows, scores);
    for (std::int32_t& score : scores) score = kMaxScore - std::clamp(score, 0, kMaxScore);
  }
};

}  // namespace

void RegisterNodeTaintToleration(Registry& registry) {
  registry.node["TaintToleration"] = FactoryOf<TaintToleration>();
}

}  // namespace placement
