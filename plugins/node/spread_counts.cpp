#include "node/spread_counts.hpp"

#include "placement/detail/tolerations.hpp"

namespace placement {

std::optional<SpreadRules> SpreadRules::Of(const PodCycle& cycle, bool hard,
                                           std::span<const TopologySpreadConstraint> defaults) {
  const PodTemplate& pod = *cycle.replica.pod;
  const Interner& interner = cycle.fleet.interner();
  // The defaults select the pod's fellow replicas, which a lone pod does not have.
  const bool by_default = pod.spec.topology_spread.empty() && !pod.labels.empty() &&
                          cycle.request.workload.kind != "Pod";
  std::vector<Rule> rules;
  for (const TopologySpreadConstraint& given :
       by_default ? defaults : std::span(pod.spec.topology_spread)) {
    if (given.hard != hard) continue;
    Rule& rule = rules.emplace_back(Rule{&given, interner.Intern(given.topology_key)});
    if (!by_default && !given.selector) continue;
    Selector selector = given.selector ? Selector(*given.selector, interner)
                                       : Selector(SharedLabelsOf(pod.labels), interner);
    AddLabelKeys(given.match_label_keys, Operator::kIn, pod.labels, interner, selector);
    rule.matches_self = selector.Matches(cycle.replica.pod_class->labels);
    rule.selector = std::move(selector);
  }
  if (rules.empty()) return std::nullopt;
  return SpreadRules{std::move(rules), NodeMatcher(pod.spec, interner)};
}

bool SpreadCounts::Counted::AddReplica(Slot node) {
  return rule->counts_self() && included[BlockOf(node)].Test(RowOf(node)) && counts.Add(node);
}

SpreadCounts::SpreadCounts(const SpreadRules& rules, const NodeCycle& cycle)
    : labelled(cycle.cluster.block_count(), ~RowMask()) {
  const ClusterView& cluster = cycle.cluster;
  all.reserve(rules.rules.size());
  for (const SpreadRules::Rule& rule : rules.rules) {
    const bool by_node = !rule.given->hard && rule.given->topology_key == kHostnameLabel;
    all.push_back({&rule, DomainCounts(cluster, rule.key, by_node)});
    for (std::size_t index = 0; rules.needs_every_key && index < labelled.size(); ++index)
      labelled[index] &= all.back().counts.labelled(index);
  }
  for (Counted& each : all) {
    each.included = labelled;
    for (std::size_t index = 0; index < labelled.size(); ++index) {
      const NodeBlock nodes = cluster.block(index);
      RowMask& rows = each.included[index];
      rows &= each.counts.labelled(index);
      if (each.rule->given->honor_node_affinity) rows = rules.affinity.Select(nodes, rows);
      if (each.rule->given->honor_node_taints)
        rows &= ~BarredNodes(nodes, cycle.replica.pod->spec.tolerations);
    }
    const std::optional<Selector>& selector = each.rule->selector;
    if (!selector || selector->empty()) continue;
    cluster.ForEachPodClass(*selector, [&](const PodClass& pods, std::span<const Slot> nodes) {
      if (pods.terminating || pods.namespace_name != cycle.replica.pod_class->namespace_name)
        return;
      for (const Slot node : nodes) {
        if (each.included[BlockOf(node)].Test(RowOf(node))) each.counts.Add(node);
      }
    });
  }
}

}  // namespace placement
