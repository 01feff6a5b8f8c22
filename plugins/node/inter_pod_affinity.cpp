#include <algorithm>
#include <array>

#include "builtin.hpp"
#include "common/domain_counts.hpp"
#include "common/namespaces.hpp"
#include "common/normalize.hpp"
#include "placement/detail/vectorize.hpp"
#include "placement/plugin/node_plugin.hpp"
#include "placement/plugin_args.hpp"

namespace placement {
namespace {

using Kind = PodTerm::Kind;

bool InScope(const PodTerm& term, const PodClass& pods, const NodeCycle& cycle) {
  const SymbolId space = pods.namespace_name;
  return std::ranges::any_of(term.namespaces, [&](SymbolId each) { return each == space; }) ||
         (term.namespace_selector &&
          SelectsNamespace(*term.namespace_selector, space, cycle.cluster.namespace_labels(space),
                           cycle.interner));
}

bool Selects(const PodTerm& term, const PodClass& pods, const NodeCycle& cycle) {
  return term.selector && term.selector->Matches(pods.labels) && InScope(term, pods, cycle);
}

// Calls visit(class, nodes) for the residents that one of the pod's terms selects.
template <typename Visit>
void ForEachSelected(const PodTerm& term, const NodeCycle& cycle, const Visit& visit) {
  if (!term.selector) return;
  cycle.cluster.ForEachPodClass(*term.selector,
                                [&](const PodClass& pods, std::span<const Slot> nodes) {
                                  if (InScope(term, pods, cycle)) visit(pods, nodes);
                                });
}

// Calls visit(term, nodes) for the residents' terms that select the pod.
template <typename Visit>
void ForEachSelecting(const NodeCycle& cycle, const Visit& visit) {
  const PodClass& self = *cycle.replica.pod_class;
  cycle.cluster.ForEachTermMatching(self.labels,
                                    [&](const PodTerm& term, std::span<const Slot> nodes) {
                                      if (InScope(term, self, cycle)) visit(term, nodes);
                                    });
}

// Counts under several topology keys.
class Marks {
 public:
  DomainCounts& For(SymbolId key, const ClusterView& cluster) {
    const auto found = std::ranges::find(all_, key, &DomainCounts::key);
    return found != all_.end() ? *found : all_.emplace_back(cluster, key);
  }

  // Returns how many of the nodes have the key.
  std::int64_t Add(SymbolId key, std::span<const Slot> nodes, std::int64_t amount,
                   const ClusterView& cluster) {
    DomainCounts& counts = For(key, cluster);
    return std::ranges::count_if(nodes, [&](Slot node) { return counts.Add(node, amount); });
  }

  // Marks one node, and returns whether that shows on others.
  bool AddShared(SymbolId key, Slot node, std::int64_t amount, const ClusterView& cluster) {
    DomainCounts& counts = For(key, cluster);
    return counts.Add(node, amount) && !counts.by_node();
  }

  [[nodiscard]] const std::vector<DomainCounts>& all() const { return all_; }

  void AppendTraits(Slot node, Traits& traits) const {
    for (const DomainCounts& counts : all_) traits.push_back(counts.TraitOf(node));
  }

  // Those of `rows` that are marked under any key.
  [[nodiscard]] RowMask Marked(std::size_t block, const RowMask& rows) const {
    RowMask marked;
    for (const DomainCounts& counts : all_) marked |= counts.RowsAbove(0, block, rows);
    return marked;
  }

 private:
  std::vector<DomainCounts> all_;
};

struct Required {
  Marks partners;  // Under the key of each of the pod's affinity terms.
  std::int64_t partner_marks = 0;
  bool own_partner = false;  // Every affinity term selects the pod itself.
  Marks shunned;             // Residents that the pod's anti-affinity selects.
  Marks shunning;            // Residents whose anti-affinity selects the pod.
  std::vector<SymbolId> shuns_self;
};

struct Preferred {
  Marks weights;
  std::vector<std::pair<SymbolId, std::int32_t>> from_self;  // What a replica adds for the next.
};

// A partner is a pod that all of the required affinity terms select at once.
bool IsPartner(const PodClass& pods, const NodeCycle& cycle) {
  const std::vector<PodTerm>& terms = cycle.replica.pod_class->terms;
  return std::ranges::count(terms, Kind::kRequiredAffinity, &PodTerm::kind) > 0 &&
         std::ranges::all_of(terms, [&](const PodTerm& term) {
           return term.kind != Kind::kRequiredAffinity || Selects(term, pods, cycle);
         });
}

void MarkPartners(const PodClass& pods, std::span<const Slot> nodes, int change,
                  const NodeCycle& cycle, Required& required) {
  if (!IsPartner(pods, cycle)) return;
  for (const PodTerm& term : cycle.replica.pod_class->terms) {
    if (term.kind != Kind::kRequiredAffinity) continue;
    required.partner_marks +=
        change * required.partners.Add(term.topology_key, nodes, change, cycle.cluster);
  }
}

void FindPartners(const NodeCycle& cycle, Required& required) {
  const PodClass& self = *cycle.replica.pod_class;
  const PodTerm* any = nullptr;
  for (const PodTerm& term : self.terms) {
    if (term.kind != Kind::kRequiredAffinity) continue;
    any = &term;
    required.partners.For(term.topology_key, cycle.cluster);
  }
  if (any == nullptr) return;
  required.own_partner = IsPartner(self, cycle);
  ForEachSelected(*any, cycle, [&](const PodClass& pods, std::span<const Slot> nodes) {
    MarkPartners(pods, nodes, 1, cycle, required);
  });
}

bool MovePod(NodeCycle& cycle, const PodClass& pod, Slot node, int change) {
  auto& required = cycle.state.Change<Required>();
  const PodClass& self = *cycle.replica.pod_class;
  const auto mark = [&](const PodClass& owner, const PodClass& other, Marks& marks) {
    for (const PodTerm& term : owner.terms) {
      if (term.kind == Kind::kRequiredAntiAffinity && Selects(term, other, cycle)) {
        marks.AddShared(term.topology_key, node, change, cycle.cluster);
      }
    }
  };
  MarkPartners(pod, {&node, 1}, change, cycle, required);
  mark(self, pod, required.shunned);
  mark(pod, self, required.shunning);
  return true;
}

// Not an integer division: 29 of 100 gives 28, as it does in kube-scheduler.
PLACEMENT_VECTORIZED void StretchScores(ScoreRange range, const RowMask& rows, RowValues& scores) {
  const double least = range.least;
  const double width = range.most - least;
  MapScores(range, rows, scores, [&](std::int32_t raw) {
    return static_cast<std::int32_t>(kMaxScore * ((raw - least) / width));
  });
}

// Keeps a pod near, or away from, the pods that its terms select, and honours the residents' terms
// about it.
class InterPodAffinity final : public NodeFilter, public NodeScorer {
 public:
  explicit InterPodAffinity(const InterPodAffinityArgs& args) : args_(args) {}

  static Status Check(const InterPodAffinityArgs& args) {
    if (args.hard_pod_affinity_weight >= 0 && args.hard_pod_affinity_weight <= 100) return {};
    return Status::Invalid("hardPodAffinityWeight", "is out of range; write 0 to 100");
  }

  Verdict PreFilterCluster(NodeCycle& cycle) const override {
    const PodClass& self = *cycle.replica.pod_class;
    if (self.terms.empty() && !cycle.cluster.has_pod_terms()) return Verdict::kSkip;
    Required& required = cycle.state.Put(Required{});
    FindPartners(cycle, required);
    for (const PodTerm& term : self.terms) {
      if (term.kind != Kind::kRequiredAntiAffinity) continue;
      if (Selects(term, self, cycle))
        required.shuns_self.push_back(required.shunned.For(term.topology_key, cycle.cluster).key());
      ForEachSelected(term, cycle, [&](const PodClass&, std::span<const Slot> nodes) {
        required.shunned.Add(term.topology_key, nodes, 1, cycle.cluster);
      });
    }
    ForEachSelecting(cycle, [&](const PodTerm& term, std::span<const Slot> nodes) {
      if (term.kind == Kind::kRequiredAntiAffinity)
        required.shunning.Add(term.topology_key, nodes, 1, cycle.cluster);
    });
    return required.own_partner || !required.shuns_self.empty() ? Verdict::kRunCoupled
                                                                : Verdict::kRun;
  }

  void Filter(const NodeCycle& cycle, const NodeBlock& nodes, Selection& selection) const override {
    const auto& required = cycle.state.Get<Required>();
    const std::size_t block = nodes.index();
    // The first of a group of pods that want each other may go wherever the keys are.
    const bool is_first = required.own_partner && required.partner_marks == 0;
    for (const DomainCounts& partners : required.partners.all()) {
      selection.Keep(
          is_first ? partners.labelled(block) : partners.RowsAbove(0, block, selection.offered()),
          {.text = "node(s) didn't match pod affinity rules", .resolvable = false});
    }
    selection.Drop(required.shunned.Marked(block, selection.live()),
                   {"node(s) didn't match pod anti-affinity rules"});
    selection.Drop(required.shunning.Marked(block, selection.live()),
                   {"node(s) didn't satisfy existing pods anti-affinity rules"});
  }

  Reach AddReplica(NodeCycle& cycle, Slot node) const override {
    auto& required = cycle.state.Change<Required>();
    bool reaches_others = false;
    // Later replicas can only join the domains of the first, so they mark no new ones.
    if (required.own_partner && required.partner_marks == 0) {
      required.partner_marks = 1;
      for (const DomainCounts& partners : required.partners.all()) {
        required.partners.AddShared(partners.key(), node, 1, cycle.cluster);
      }
      reaches_others = true;
    }
    for (const SymbolId key : required.shuns_self) {
      if (required.shunned.AddShared(key, node, 1, cycle.cluster)) reaches_others = true;
    }
    return reaches_others ? Reach::kCluster : Reach::kNode;
  }

  bool RemovePod(NodeCycle& cycle, const PodClass& pod, Slot node) const override {
    return MovePod(cycle, pod, node, -1);
  }
  bool AddPod(NodeCycle& cycle, const PodClass& pod, Slot node) const override {
    return MovePod(cycle, pod, node, 1);
  }

  [[nodiscard]] Interest InterestOf(const NodeCycle& cycle) const override {
    const auto is_required = [](const PodTerm& term) { return term.kind != Kind::kPreferred; };
    return {std::ranges::any_of(cycle.replica.pod_class->terms, is_required) ||
            !cycle.state.Get<Required>().shunning.all().empty()};
  }

  [[nodiscard]] std::optional<Reach> ReachOf(const NodeCycle& cycle,
                                             const PodClass& pod) const override {
    const PodClass& self = *cycle.replica.pod_class;
    const auto shuns = [&](const PodClass& owner, const PodClass& other) {
      return std::ranges::any_of(owner.terms, [&](const PodTerm& term) {
        return term.kind == Kind::kRequiredAntiAffinity && Selects(term, other, cycle);
      });
    };
    if (IsPartner(pod, cycle) || shuns(self, pod) || shuns(pod, self)) return Reach::kCluster;
    return std::nullopt;
  }

  bool FilterTraits(const NodeCycle& cycle, Slot node, Traits& traits) const override {
    const auto& required = cycle.state.Get<Required>();
    required.partners.AppendTraits(node, traits);
    required.shunned.AppendTraits(node, traits);
    traits.push_back(required.shunning.Marked(BlockOf(node), RowMask::Of(RowOf(node))).empty() ? 0
                                                                                               : 1);
    return true;
  }

  bool PreScore(PodCycle& cycle) const override {
    return !args_.ignore_preferred_terms_of_existing_pods ||
           std::ranges::count(cycle.replica.pod_class->terms, Kind::kPreferred, &PodTerm::kind) > 0;
  }

  Plan PreScoreCluster(NodeCycle& cycle) const override {
    const PodClass& self = *cycle.replica.pod_class;
    if (self.terms.empty() && !cycle.cluster.has_pod_terms()) return {.skip = true};
    Preferred& preferred = cycle.state.Put(Preferred{});
    bool contributed = false;
    const auto add = [&](const PodTerm& term, std::span<const Slot> nodes, std::int32_t weight) {
      if (weight != 0 && preferred.weights.Add(term.topology_key, nodes, weight, cycle.cluster) > 0)
        contributed = true;
    };
    for (const PodTerm& term : self.terms) {
      // Between two replicas, a term counts as the pod's and as the resident's.
      const std::int32_t mutual = term.weight + WeightAsResident(term);
      if (mutual != 0 && Selects(term, self, cycle))
        preferred.from_self.emplace_back(
            preferred.weights.For(term.topology_key, cycle.cluster).key(), mutual);
      if (term.kind != Kind::kPreferred) continue;
      ForEachSelected(term, cycle, [&](const PodClass&, std::span<const Slot> nodes) {
        add(term, nodes, term.weight);
      });
    }
    ForEachSelecting(cycle, [&](const PodTerm& term, std::span<const Slot> nodes) {
      add(term, nodes, WeightAsResident(term));
    });
    const bool coupled = !preferred.from_self.empty();
    return {.skip = !contributed && !coupled,
            .normalize = true,
            .coupled = coupled,
            .unexplained = !contributed};
  }

  void Score(const NodeCycle& cycle, const NodeBlock& nodes, const RowMask& rows,
             RowValues& scores) const override {
    scores.fill(0);
    for (const DomainCounts& counts : cycle.state.Get<Preferred>().weights.all()) {
      counts.ForEachCounted(nodes.index(), rows, [&](std::size_t row, std::int64_t sum) {
        scores[row] = static_cast<std::int32_t>(
            std::clamp<std::int64_t>(scores[row] + sum, -INT32_MAX, INT32_MAX));
      });
    }
  }

  void NormalizeScore(const ScoreRange& range, const RowMask& rows,
                      RowValues& scores) const override {
    if (range.most <= range.least) return scores.fill(0);
    StretchScores(range, rows, scores);
  }

  Reach UpdateScores(NodeCycle& cycle, Slot node) const override {
    auto& preferred = cycle.state.Change<Preferred>();
    bool reaches_others = false;
    for (const auto& [key, weight] : preferred.from_self) {
      if (preferred.weights.AddShared(key, node, weight, cycle.cluster)) reaches_others = true;
    }
    return reaches_others ? Reach::kCluster : Reach::kNode;
  }

  bool ScoreTraits(const NodeCycle& cycle, Slot node, Traits& traits) const override {
    cycle.state.Get<Preferred>().weights.AppendTraits(node, traits);
    return true;
  }

 private:
  [[nodiscard]] std::int32_t WeightAsResident(const PodTerm& term) const {
    return term.kind == Kind::kRequiredAffinity ? args_.hard_pod_affinity_weight : term.weight;
  }

  InterPodAffinityArgs args_;
};

}  // namespace

void RegisterInterPodAffinity(Registry& registry) {
  registry.node["InterPodAffinity"] = FactoryOf<InterPodAffinity, InterPodAffinityArgs>();
}

}  // namespace placement
