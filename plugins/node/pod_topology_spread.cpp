#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "builtin.hpp"
#include "common/normalize.hpp"
#include "node/spread_counts.hpp"
#include "placement/detail/vectorize.hpp"
#include "placement/plugin_args.hpp"

namespace placement {
namespace {

using Counted = SpreadCounts::Counted;
using Sums = std::array<double, kBlockRows>;

// The lowest count of any domain, kept current as replicas are added.
class Least {
 public:
  explicit Least(const Counted& counted) : domains_(counted.counts.DomainsAmong(counted.included)) {
    held_at_zero_ = std::cmp_less(domains_, counted.rule->given->min_domains);
    Recount(counted.counts);
  }

  // The highest count of a domain that still takes the pod.
  [[nodiscard]] std::int64_t Allowed(const Counted& counted) const {
    return value_ + counted.rule->given->max_skew - (counted.rule->matches_self ? 1 : 0);
  }

  // Call after the count of the node's domain has risen by one. Returns whether this rose too.
  bool Raise(const DomainCounts& counts, Slot node) {
    if (held_at_zero_ || counts.At(node) != value_ + 1 || --at_value_ > 0) return false;
    Recount(counts);
    return true;
  }

  void Recount(const DomainCounts& counts) {
    if (held_at_zero_) return;
    at_value_ = domains_ - counts.touched().size();
    value_ = at_value_ > 0 ? 0 : INT64_MAX;
    for (const Slot node : counts.touched()) {
      const std::int64_t count = counts.At(node);
      if (count < value_) at_value_ = 0;
      value_ = std::min(value_, count);
      if (count == value_) ++at_value_;
    }
  }

 private:
  std::size_t domains_;
  bool held_at_zero_;  // There are fewer domains than minDomains.
  std::int64_t value_ = 0;
  std::size_t at_value_ = 0;
};

struct HardRules : SpreadRules {};
struct Hard {
  SpreadCounts counts;
  std::vector<Least> least;
};

PLACEMENT_VECTORIZED void AddCosts(const RowValues& pods, double weight, double slack,
                                   const RowMask& rows, Sums& sums) {
  ForEachLane(rows, [&](std::size_t row) { sums[row] += pods[row] * weight + slack; });
}

PLACEMENT_VECTORIZED void FillRows(const RowMask& rows, std::int32_t value, RowValues& scores) {
  const auto set = [&](std::size_t row, std::int32_t in_rows) {
    return scores[row] = (value & in_rows) | (scores[row] & ~in_rows);
  };
  std::ignore = FoldLanes(rows, 0, set, [](std::int32_t first, std::int32_t) { return first; });
}

std::int32_t Round(double cost) {
  return static_cast<std::int32_t>(std::min(cost + 0.5, double{INT32_MAX}));
}

struct SoftRules : SpreadRules {};
struct Soft {
  SpreadCounts counts;
  std::vector<double> weights;  // What one pod costs: more where there are more domains.

  std::vector<RowMask> scored;       // By block, the feasible nodes that have the keys.
  std::vector<std::size_t> domains;  // By rule, how many those nodes are in.

  // These two return whether a weight changed.
  bool Weigh(std::span<const RowMask> feasible) {
    scored = counts.labelled;
    for (std::size_t index = 0; index < scored.size(); ++index) scored[index] &= feasible[index];
    return SetDomains(
        [&](std::size_t rule) { return counts.all[rule].counts.DomainsAmong(scored); });
  }

  bool WeighWithout(Slot node) {
    if (!scored[BlockOf(node)].Test(RowOf(node))) return false;
    scored[BlockOf(node)].Set(RowOf(node), false);
    return SetDomains([&](std::size_t rule) {
      const DomainCounts& own = counts.all[rule].counts;
      return own.by_node() ? domains[rule] - 1 : own.DomainsAmong(scored);
    });
  }

  bool SetDomains(const auto& count_of) {
    domains.resize(counts.all.size(), SIZE_MAX);
    weights.resize(counts.all.size());
    bool changed = false;
    for (std::size_t rule = 0; rule < domains.size(); ++rule) {
      const std::size_t count = count_of(rule);
      if (std::exchange(domains[rule], count) == count) continue;
      weights[rule] = std::log(static_cast<double>(count + 2));
      changed = true;
    }
    return changed;
  }

  // The cost of a node with every key, if only the domain of one rule has pods.
  [[nodiscard]] std::int32_t CostOf(std::size_t rule, std::int64_t pods) const {
    double sum = 0;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      sum += (i == rule ? static_cast<std::int32_t>(pods) : 0) * weights[i] +
             (counts.all[i].rule->given->max_skew - 1);
    }
    return Round(sum);
  }

  [[nodiscard]] std::int32_t CostAt(Slot node) const {
    double sum = 0;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const Counted& each = counts.all[i];
      if (!each.counts.labels(node)) continue;
      sum += static_cast<std::int32_t>(each.counts.At(node)) * weights[i] +
             (each.rule->given->max_skew - 1);
    }
    return Round(sum);
  }

  // The rule whose domains are few and large, as zones are, or else the number of rules.
  [[nodiscard]] std::size_t CoarseRuleIn(std::size_t block) const {
    constexpr std::size_t kFewDomains = 8;
    return static_cast<std::size_t>(
        std::ranges::find_if(counts.all,
                             [&](const Counted& each) {
                               return !each.counts.by_node() &&
                                      each.counts.DomainsIn(block).size() <= kFewDomains;
                             }) -
        counts.all.begin());
  }

  void Cost(std::size_t block, const RowMask& rows, RowValues& scores) const {
    constexpr std::size_t kFewRows = 24;
    if (rows.count() <= kFewRows)
      return rows.ForEach([&](std::size_t row) { scores[row] = CostAt(SlotAt(block, row)); });
    Sums sums{};
    for (std::size_t i = 0; i < weights.size(); ++i) {
      RowValues pods{};
      counts.all[i].counts.ForEachCounted(block, rows, [&](std::size_t row, std::int64_t count) {
        pods[row] = static_cast<std::int32_t>(count);
      });
      AddCosts(pods, weights[i], counts.all[i].rule->given->max_skew - 1,
               rows & counts.all[i].counts.labelled(block), sums);
    }
    rows.ForEach([&](std::size_t row) { scores[row] = Round(sums[row]); });
  }
};

// Keeps the pods that a constraint selects even across its domains: as a rule for DoNotSchedule, as
// a preference for ScheduleAnyway.
class PodTopologySpread final : public NodeFilter, public NodeScorer {
 public:
  explicit PodTopologySpread(const PodTopologySpreadArgs& args)
      : defaults_(args.default_constraints),
        system_defaults_(args.system_defaults && defaults_.empty()) {}

  static Status Check(const PodTopologySpreadArgs& args) {
    for (const TopologySpreadConstraint& constraint : args.default_constraints) {
      if (!constraint.selector) continue;
      return Status::Invalid("defaultConstraints",
                             "take no labelSelector: they select each workload's own pods");
    }
    return placement::Validate(PodSpec{.topology_spread = args.default_constraints})
        .In("defaultConstraints");
  }

  Verdict PreFilter(PodCycle& cycle) const override {
    std::optional<SpreadRules> rules = SpreadRules::Of(cycle, true, defaults_);
    if (!rules) return Verdict::kSkip;
    cycle.state.Put(HardRules{*std::move(rules)});
    return Verdict::kRun;
  }

  Verdict PreFilterCluster(NodeCycle& cycle) const override {
    const auto& rules = cycle.state.Get<HardRules>();
    Hard& hard = cycle.state.Put(Hard{SpreadCounts(rules, cycle)});
    for (const Counted& each : hard.counts.all) hard.least.emplace_back(each);
    return std::ranges::any_of(rules.rules, &SpreadRules::Rule::counts_self) ? Verdict::kRunOpening
                                                                             : Verdict::kRun;
  }

  void Filter(const NodeCycle& cycle, const NodeBlock& nodes, Selection& selection) const override {
    const auto& hard = cycle.state.Get<Hard>();
    for (std::size_t i = 0; i < hard.least.size(); ++i) {
      const Counted& each = hard.counts.all[i];
      selection.Drop(
          selection.live() & ~each.counts.labelled(nodes.index()),
          {.text = "node(s) didn't match pod topology spread constraints (missing required label)",
           .resolvable = false});
      selection.Drop(
          each.counts.RowsAbove(hard.least[i].Allowed(each), nodes.index(), selection.live()),
          {"node(s) didn't match pod topology spread constraints"});
    }
  }

  [[nodiscard]] std::string DescribeRefusal(const NodeCycle& cycle,
                                            std::span<const RowMask> refused) const override {
    const auto& hard = cycle.state.Get<Hard>();
    for (std::size_t index = 0; index < refused.size(); ++index) {
      for (std::size_t i = 0; i < hard.least.size() && !refused[index].empty(); ++i) {
        const Counted& each = hard.counts.all[i];
        const TopologySpreadConstraint& given = *each.rule->given;
        if (!(refused[index] & ~each.counts.labelled(index)).empty())
          return "the pod spreads by the label " + given.topology_key + ", which is missing";
        if (!each.counts.RowsAbove(hard.least[i].Allowed(each), index, refused[index]).empty())
          return "the spread by " + given.topology_key + " would exceed maxSkew " +
                 std::to_string(given.max_skew);
      }
    }
    return {};
  }

  Reach AddReplica(NodeCycle& cycle, Slot node) const override {
    auto& hard = cycle.state.Change<Hard>();
    bool reaches_others = false;
    for (std::size_t i = 0; i < hard.least.size(); ++i) {
      Counted& each = hard.counts.all[i];
      if (!each.AddReplica(node)) continue;
      const bool opens = hard.least[i].Raise(each.counts, node);
      const bool closes =
          !each.counts.by_node() && each.counts.At(node) > hard.least[i].Allowed(each);
      reaches_others = reaches_others || opens || closes;
    }
    return reaches_others ? Reach::kCluster : Reach::kNode;
  }

  bool RemovePod(NodeCycle& cycle, const PodClass& pod, Slot node) const override {
    return Move(cycle, pod, node, -1);
  }
  bool AddPod(NodeCycle& cycle, const PodClass& pod, Slot node) const override {
    return Move(cycle, pod, node, 1);
  }

  [[nodiscard]] std::optional<Reach> ReachOf(const NodeCycle& cycle,
                                             const PodClass& pod) const override {
    const auto counts = [&](const SpreadRules::Rule& rule) {
      return rule.selector && rule.selector->Matches(pod.labels);
    };
    if (pod.namespace_name != cycle.replica.pod_class->namespace_name ||
        std::ranges::none_of(cycle.state.Get<HardRules>().rules, counts))
      return std::nullopt;
    return Reach::kCluster;
  }

  bool FilterTraits(const NodeCycle& cycle, Slot node, Traits& traits) const override {
    cycle.state.Get<Hard>().counts.AppendTraits(node, traits);
    return true;
  }

  bool PreScore(PodCycle& cycle) const override {
    static const std::vector<TopologySpreadConstraint> kSystem = {
        {.topology_key = "kubernetes.io/hostname", .max_skew = 3, .hard = false},
        {.topology_key = "topology.kubernetes.io/zone", .max_skew = 5, .hard = false}};
    const std::string& kind = cycle.request.workload.kind;
    const bool by_system = system_defaults_ && cycle.request.selector &&
                           cycle.replica.pod->spec.topology_spread.empty() &&
                           (kind == "Deployment" || kind == "ReplicaSet" || kind == "StatefulSet" ||
                            kind == "Rollout");
    std::optional<SpreadRules> rules =
        SpreadRules::Of(cycle, false, by_system ? kSystem : defaults_);
    if (!rules) return false;
    rules->needs_every_key = !by_system;
    cycle.state.Put(SoftRules{*std::move(rules)});
    return true;
  }

  Plan PreScoreCluster(NodeCycle& cycle) const override {
    cycle.state.Put(Soft{SpreadCounts(cycle.state.Get<SoftRules>(), cycle)}).Weigh(cycle.feasible);
    return {.normalize = true, .coupled = true};
  }

  void Score(const NodeCycle& cycle, const NodeBlock& nodes, const RowMask& rows,
             RowValues& scores) const override {
    const auto& soft = cycle.state.Get<Soft>();
    if (const std::optional<std::size_t> row = rows.only()) {
      const bool has_keys = soft.counts.labelled[nodes.index()].Test(*row);
      scores[*row] = has_keys ? soft.CostAt(SlotAt(nodes.index(), *row)) : kUnscored;
      return;
    }
    // Most nodes have no counted pod in any domain but their zone, and so share their zone's cost.
    const std::size_t coarse = soft.CoarseRuleIn(nodes.index());
    RowMask counted;
    for (std::size_t i = 0; i < soft.counts.all.size(); ++i) {
      const DomainCounts& counts = soft.counts.all[i].counts;
      if (i != coarse) counted |= counts.RowsAbove(0, nodes.index(), rows);
      counted |= rows & soft.counts.labelled[nodes.index()] & ~counts.labelled(nodes.index());
    }
    scores.fill(soft.CostOf(coarse, 0));
    if (coarse < soft.counts.all.size()) {
      const DomainCounts& counts = soft.counts.all[coarse].counts;
      for (const Topology::Domain& domain : counts.DomainsIn(nodes.index())) {
        if (const std::int64_t pods = counts.Of(domain); pods != 0)
          FillRows(domain.rows, soft.CostOf(coarse, pods), scores);
      }
    }
    if (!counted.empty()) soft.Cost(nodes.index(), counted, scores);
    (rows & ~soft.counts.labelled[nodes.index()]).ForEach([&](std::size_t row) {
      scores[row] = kUnscored;
    });
  }

  void NormalizeScore(const ScoreRange& range, const RowMask& rows,
                      RowValues& scores) const override {
    if (range.most <= 0) return ScaleScores(range, 1, -1, 1, rows, scores);
    ScaleScores(range, std::int64_t{range.most} + range.least, -1, range.most, rows, scores);
  }

  Reach UpdateScores(NodeCycle& cycle, Slot node) const override {
    auto& soft = cycle.state.Change<Soft>();
    bool reaches_others =
        cycle.feasible_reach == Reach::kCluster
            ? soft.Weigh(cycle.feasible)
            : !cycle.feasible[BlockOf(node)].Test(RowOf(node)) && soft.WeighWithout(node);
    for (Counted& each : soft.counts.all) {
      if (each.AddReplica(node) && !each.counts.by_node()) reaches_others = true;
    }
    return reaches_others ? Reach::kCluster : Reach::kNode;
  }

  bool ScoreTraits(const NodeCycle& cycle, Slot node, Traits& traits) const override {
    cycle.state.Get<Soft>().counts.AppendTraits(node, traits);
    return true;
  }

 private:
  // As in kube-scheduler, a pod moves the count even if it was not counted, such as a terminating
  // one.
  static bool Move(NodeCycle& cycle, const PodClass& pod, Slot node, int change) {
    auto& hard = cycle.state.Change<Hard>();
    if (pod.namespace_name != cycle.replica.pod_class->namespace_name) return true;
    for (std::size_t i = 0; i < hard.least.size(); ++i) {
      Counted& each = hard.counts.all[i];
      const std::optional<Selector>& selector = each.rule->selector;
      if (!selector || !selector->Matches(pod.labels) ||
          !each.included[BlockOf(node)].Test(RowOf(node)))
        continue;
      each.counts.Add(node, change);
      hard.least[i].Recount(each.counts);
    }
    return true;
  }

  std::vector<TopologySpreadConstraint> defaults_;
  bool system_defaults_;
};

}  // namespace

void RegisterPodTopologySpread(Registry& registry) {
  registry.node["PodTopologySpread"] = FactoryOf<PodTopologySpread, PodTopologySpreadArgs>();
}

}  // namespace placement
