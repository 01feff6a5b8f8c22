#pragma once

#include <optional>
#include <vector>

#include "placement/model/pod.hpp"
#include "placement/plugin/cluster_view.hpp"

namespace placement {

// A NodeSelectorTerm, prepared. The term must outlive it.
class NodeTermMatcher {
 public:
  NodeTermMatcher(const NodeSelectorTerm& term, const Interner& interner)
      : term_(&term), labels_(term.match_expressions, interner) {}

  [[nodiscard]] RowMask Select(const NodeBlock& nodes, RowMask rows) const;

 private:
  const NodeSelectorTerm* term_;
  Selector labels_;
};

// A node selector together with a required node affinity, which must outlive it.
class NodeMatcher {
 public:
  NodeMatcher(const Labels& selector, const std::optional<std::vector<NodeSelectorTerm>>& required,
              const Interner& interner);
  NodeMatcher(const PodSpec& spec, const Interner& interner)
      : NodeMatcher(spec.node_selector, spec.required_node_affinity, interner) {}

  [[nodiscard]] RowMask Select(const NodeBlock& nodes, RowMask rows) const;

 private:
  Selector selector_;
  bool has_terms_;
  std::vector<NodeTermMatcher> terms_;
};

}  // namespace placement
