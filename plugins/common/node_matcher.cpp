#include "common/node_matcher.hpp"

namespace placement {

RowMask NodeTermMatcher::Select(const NodeBlock& nodes, RowMask rows) const {
  if (labels_.empty() && term_->match_fields.empty()) return {};
  for (const Requirement& field : term_->match_fields) {
    RowMask named;
    for (const std::string& name : field.values) named |= nodes.Named(name);
    rows &= field.op == Operator::kIn ? named : ~named;
  }
  return labels_.Select(nodes.labels(), rows);
}

NodeMatcher::NodeMatcher(const Labels& selector,
                         const std::optional<std::vector<NodeSelectorTerm>>& required,
                         const Interner& interner)
    : selector_(selector, interner), has_terms_(required.has_value()) {
  if (!required) return;
  terms_.reserve(required->size());
  for (const NodeSelectorTerm& term : *required) terms_.emplace_back(term, interner);
}

RowMask NodeMatcher::Select(const NodeBlock& nodes, RowMask rows) const {
  rows = selector_.Select(nodes.labels(), rows);
  if (!has_terms_) return rows;
  RowMask matched;
  for (const NodeTermMatcher& term : terms_) matched |= term.Select(nodes, rows & ~matched);
  return matched;
}

}  // namespace placement
