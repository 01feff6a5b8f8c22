#include <algorithm>

#include "builtin.hpp"
#include "common/node_matcher.hpp"
#include "common/normalize.hpp"
#include "placement/plugin/node_plugin.hpp"
#include "placement/plugin_args.hpp"

namespace placement {
namespace {

// The only nodes that the terms can hold on, if every term names its own.
std::optional<std::vector<std::string>> NamedNodes(const std::vector<NodeSelectorTerm>& terms) {
  if (terms.empty()) return std::nullopt;
  std::vector<std::string> names;
  for (const NodeSelectorTerm& term : terms) {
    const std::string* name = nullptr;
    bool conflict = false;
    for (const Requirement& field : term.match_fields) {
      if (field.op != Operator::kIn) continue;
      conflict = conflict || (name != nullptr && *name != field.values.front());
      name = &field.values.front();
    }
    if (name == nullptr) return std::nullopt;
    if (!conflict) names.push_back(*name);
  }
  return names;
}

// The pod's node selector and node affinity, and any affinity that the profile adds.
class NodeAffinity final : public NodeFilter, public NodeScorer {
 public:
  explicit NodeAffinity(NodeAffinityArgs args) : args_(std::move(args)) {}

  static Status Check(const NodeAffinityArgs& args) {
    return placement::Validate(PodSpec{.required_node_affinity = args.added_required,
                                       .preferred_node_affinity = args.added_preferred})
        .In("addedAffinity");
  }

  Verdict PreFilter(PodCycle& cycle) const override {
    const PodSpec& spec = cycle.replica.pod->spec;
    if (spec.node_selector.empty() && !spec.required_node_affinity && !args_.added_required) {
      return Verdict::kSkip;
    }
    if (spec.required_node_affinity) {
      if (auto names = NamedNodes(*spec.required_node_affinity)) {
        const char* reason = names->empty() ? "pod affinity terms conflict"
                                            : "node(s) didn't satisfy plugin(s) [NodeAffinity]";
        cycle.only = {*std::move(names), reason};
      }
    }
    const Interner& interner = cycle.fleet.interner();
    cycle.state.Put(Required{{Labels(), args_.added_required, interner}, {spec, interner}});
    return Verdict::kRun;
  }

  void Filter(const NodeCycle& cycle, const NodeBlock& nodes, Selection& selection) const override {
    const auto& required = cycle.state.Get<Required>();
    if (args_.added_required) {
      selection.Keep(
          required.added.Select(nodes, selection.live()),
          {.text = "node(s) didn't match scheduler-enforced node affinity", .resolvable = false});
    }
    selection.Drop(
        selection.live() & ~required.own.Select(nodes, selection.live()),
        {.text = "node(s) didn't match Pod's node affinity/selector", .resolvable = false});
  }

  bool PreScore(PodCycle& cycle) const override {
    Preferred preferred;
    for (const auto* terms :
         {&cycle.replica.pod->spec.preferred_node_affinity, &args_.added_preferred}) {
      for (const PreferredNodeTerm& term : *terms) {
        preferred.terms.emplace_back(NodeTermMatcher(term.preference, cycle.fleet.interner()),
                                     term.weight);
      }
    }
    if (preferred.terms.empty()) return false;
    cycle.state.Put(std::move(preferred));
    return true;
  }

  Plan PreScoreCluster(NodeCycle& /*cycle*/) const override { return {.normalize = true}; }

  void Score(const NodeCycle& cycle, const NodeBlock& nodes, const RowMask& rows,
             RowValues& scores) const override {
    scores.fill(0);
    for (const auto& term : cycle.state.Get<Preferred>().terms) {
      term.first.Select(nodes, rows).ForEach([&](std::size_t row) { scores[row] += term.second; });
    }
  }

  void NormalizeScore(const ScoreRange& range, const RowMask& rows,
                      RowValues& scores) const override {
    ScaleScores(range, 0, 1, std::max(range.most, 1), rows, scores);
  }

 private:
  struct Required {
    NodeMatcher added, own;
  };
  struct Preferred {
    std::vector<std::pair<NodeTermMatcher, std::int32_t>> terms;
  };

  NodeAffinityArgs args_;
};

}  // namespace

void RegisterNodeAffinity(Registry& registry) {
  registry.node["NodeAffinity"] = FactoryOf<NodeAffinity, NodeAffinityArgs>();
}

}  // namespace placement
