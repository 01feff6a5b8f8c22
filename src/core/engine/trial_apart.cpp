// The part of a Trial that gives each group of pods a domain of its own.

#include "src/core/engine/trial.hpp"

#include <algorithm>

namespace placement {

void Trial::Resume(std::size_t shape, const detail::ClusterData& cluster) {
  auto copy = std::make_unique<detail::ClusterData>(cluster);
  Shape& own = shapes_[shape];
  own.assigner = Successor(shape, *copy);
  own.changed = std::move(copy);
}

std::vector<std::string> Trial::TakenDomains(const ExclusiveTopology& exclusive) const {
  const Interner& interner = eval_->fleet.interner();
  const detail::ClusterData& cluster = eval_->data.clusters[cluster_];
  const SymbolId space = eval_->pods.In(cluster_).front().pod_class->namespace_name;
  std::vector<std::string> values;
  const Selector in_a_group(
      std::vector<Requirement>{{.key = exclusive.pod_label, .op = Operator::kExists}}, interner);
  const Symbol key = interner.Intern(exclusive.node_label);
  cluster.pods().ForEachClass(in_a_group, [&](const PodClass& others, std::span<const Slot> nodes) {
    if (others.namespace_name != space) return;
    for (const Slot node : nodes) {
      if (const SymbolId value = cluster.row(node).node->labels.Find(key))
        values.push_back(value.text());
    }
  });
  return values;
}

// As the operator has it, a group's first pod goes to the best node of any free domain, and the
// others must follow it there.
void Trial::PlaceApart(const ExclusiveTopology& exclusive, std::int32_t groups, Remedies remedies) {
  const Interner& interner = eval_->fleet.interner();
  const std::span<const Replica> pods = eval_->pods.In(cluster_);
  const detail::ClusterData* cluster = &eval_->data.clusters[cluster_];
  const Requirement labelled{.key = exclusive.node_label, .op = Operator::kExists};
  Requirement free{exclusive.node_label, Operator::kNotIn, TakenDomains(exclusive)};
  const Symbol key = interner.Intern(exclusive.node_label);

  shapes_.resize(pods.size());
  for (std::size_t shape = 0; shape < pods.size(); ++shape) Resume(shape, *cluster);
  const auto place = [&](std::size_t shape, std::int32_t count) {
    if (std::ssize(picks(shape)) >= count) return true;
    Resume(shape, *cluster);
    if (!Place(shape, count, remedies)) return false;
    cluster = &shapes_[shape].assigner->Finish();
    return true;
  };
  const auto first = static_cast<std::size_t>(
      std::ranges::find(pods, eval_->request.components.front().name, &Replica::component) -
      pods.begin());
  for (std::int32_t group = 0; group < groups; ++group) {
    among_ = Selector(std::vector{labelled, free}, interner);
    if (!place(first, group * pods[first].count + 1)) return;
    const std::string domain = cluster->row(picks(first).back().node).node->labels.Find(key).text();
    among_ = Selector(Labels{{exclusive.node_label, domain}}, interner);
    for (std::size_t shape = 0; shape < pods.size(); ++shape) {
      if (!place(shape, (group + 1) * pods[shape].count)) return;
    }
    free.values.push_back(domain);
  }
}

}  // namespace placement
