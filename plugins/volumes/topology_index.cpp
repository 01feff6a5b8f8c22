#include "volumes/topology_index.hpp"

#include <algorithm>

namespace placement {
namespace {

// One blank label if some term demands no value of any label.
std::vector<LabelSet::Label> AnchorsOf(const NodeTerms& terms, const Interner& interner) {
  if (!terms) return {{}};
  std::vector<LabelSet::Label> anchors;
  for (const NodeSelectorTerm& term : *terms) {
    const Requirement* narrowest = nullptr;
    for (const Requirement& each : term.match_expressions) {
      const bool is_broad = each.key.ends_with("zone") || each.key.ends_with("region");
      if (each.op == Operator::kIn && (narrowest == nullptr || !is_broad)) narrowest = &each;
    }
    if (narrowest == nullptr) return {{}};
    for (const std::string& value : narrowest->values)
      anchors.push_back({interner.Intern(narrowest->key), interner.Intern(value)});
  }
  return anchors;
}

}  // namespace

void TopologyIndex::Count(const std::vector<LabelSet::Label>& anchors, int sign) {
  if (anchors.size() != 1 || !anchors.front().key) wide_ += sign;
  for (const auto& [key, value] : anchors) {
    if (!key) continue;
    auto count = std::ranges::find(keys_, key, &std::pair<Symbol, int>::first);
    if (count == keys_.end()) count = keys_.emplace(count, key, 0);
    count->second += sign;
    if (count->second == 0) keys_.erase(count);
  }
}

void TopologyIndex::Add(const StoredObject& object, const NodeTerms& terms,
                        const Interner& interner) {
  const auto entry = std::make_shared<const Entry>(
      Entry{object, NodeMatcher({}, terms, interner), AnchorsOf(terms, interner)});
  for (const auto& [key, value] : entry->anchors)
    by_label_.Write({key, value}).Write().push_back(entry);
  Count(entry->anchors, 1);
}

void TopologyIndex::Remove(const StoredObject& object, const NodeTerms& terms,
                           const Interner& interner) {
  const std::vector<LabelSet::Label> anchors = AnchorsOf(terms, interner);
  for (const auto& [key, value] : anchors) {
    auto& entries = by_label_.Write({key, value}).Write();
    std::erase_if(entries, [&](const auto& each) {
      return each->object.name() == object.name() &&
             each->object.namespace_name() == object.namespace_name();
    });
    if (entries.empty()) by_label_.Erase({key, value});
  }
  Count(anchors, -1);
}

std::vector<TopologyIndex::Match> TopologyIndex::Find(const NodeBlock& nodes,
                                                      const RowMask& rows) const {
  std::vector<const Entry*> near;
  const auto gather = [&](const LabelEntry& label) {
    if (const Entries* entries = by_label_.Find(label)) {
      for (const auto& each : **entries) near.push_back(each.get());
    }
  };
  gather({});
  for (const auto& key : keys_) {
    nodes.labels().ForEach(key.first, [&](const LabelEntry& label, const RowMask& having) {
      if (!(having & rows).empty()) gather(label);
    });
  }
  if (wide_ > 0) {
    std::ranges::sort(near);
    near.erase(std::unique(near.begin(), near.end()), near.end());
  }
  std::vector<Match> matches;
  for (const Entry* each : near) {
    if (const RowMask selected = each->matcher.Select(nodes, rows); !selected.empty())
      matches.push_back({&each->object, selected});
  }
  return matches;
}

bool TopologyIndex::IsNodeLocal(const ClusterView& cluster) const {
  return wide_ == 0 && std::ranges::all_of(keys_, [&](const auto& key) {
           return cluster.topology(key.first)->one_node_each;
         });
}

}  // namespace placement
