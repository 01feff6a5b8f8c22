#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>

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

// "the nodes have a, b", for the cluster's nodes that are not cordoned.
std::string ListValues(const NodeCycle& cycle, const std::string& key) {
  constexpr std::ptrdiff_t kMostListed = 6;
  const Symbol symbol = cycle.interner.Intern(key);
  std::set<std::string_view> values;
  for (std::size_t index = 0; index < cycle.cluster.block_count(); ++index) {
    const NodeBlock nodes = cycle.cluster.block(index);
    nodes.labels().ForEach(symbol, [&](const LabelEntry& label, const RowMask& rows) {
      if ((rows & ~nodes.unschedulable()).empty()) return;
      values.insert(label.value.text().empty() ? std::string_view(R"("")") : label.value.text());
    });
  }
  if (values.empty()) return "no usable node has that label";
  const std::ptrdiff_t more = std::ssize(values) - kMostListed;
  if (more > 0) values.erase(std::next(values.begin(), kMostListed), values.end());
  return fmt::format("the nodes have {}{}", fmt::join(values, ", "),
                     more > 0 ? fmt::format(" and {} more", more) : "");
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

  [[nodiscard]] Interest InterestOf(const NodeCycle& /*cycle*/) const override {
    return kNodesOnly;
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

  // Names the requirement that most of the nodes fail. Of several terms, only the first is read.
  [[nodiscard]] std::string DescribeRefusal(const NodeCycle& cycle,
                                            std::span<const RowMask> refused) const override {
    const PodSpec& spec = cycle.replica.pod->spec;
    std::vector<Requirement> wanted;
    for (const auto& [key, value] : spec.node_selector)
      wanted.push_back({key, Operator::kIn, {value}});
    if (spec.required_node_affinity && !spec.required_node_affinity->empty())
      std::ranges::copy(spec.required_node_affinity->front().match_expressions,
                        std::back_inserter(wanted));
    const auto failing = [&](const Requirement& requirement) {
      const Selector selector(std::span(&requirement, 1), cycle.interner);
      std::size_t count = 0;
      for (std::size_t i = 0; i < refused.size(); ++i)
        count +=
            (refused[i] & ~selector.Select(cycle.cluster.block(i).labels(), refused[i])).count();
      return count;
    };
    const auto worst = std::ranges::max_element(wanted, {}, failing);
    if (worst == wanted.end() || failing(*worst) == 0) return {};
    return fmt::format("asks for {}; {}", ToString(*worst), ListValues(cycle, worst->key));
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
