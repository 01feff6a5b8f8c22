#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "common/node_matcher.hpp"
#include "placement/model/object.hpp"
#include "placement/plugin/cow_map.hpp"

namespace placement {

// Objects that select nodes, such as PersistentVolumes. Local storage has one or more for each
// node, so they are indexed by a label that they demand, and a block of nodes finds only its own.
class TopologyIndex {
 public:
  struct Match {
    const StoredObject* object;
    RowMask rows;
  };

  // `terms` is a member of `object`.
  void Add(const StoredObject& object, const NodeTerms& terms, const Interner& interner);
  void Remove(const StoredObject& object, const NodeTerms& terms, const Interner& interner);

  // The objects that select some of `rows`, in no particular order.
  [[nodiscard]] std::vector<Match> Find(const NodeBlock& nodes, const RowMask& rows) const;
  // Whether no object selects two of the cluster's nodes. False may also mean that it is not plain.
  [[nodiscard]] bool IsNodeLocal(const ClusterView& cluster) const;

 private:
  struct Entry {
    StoredObject object;
    NodeMatcher matcher;
    std::vector<LabelSet::Label> anchors;  // Each of its nodes has one of these.
  };
  using Entries = Cow<std::vector<std::shared_ptr<const Entry>>>;
  struct HashOfLabel {
    std::size_t operator()(const LabelEntry& label) const {
      return HashCombine(label.key.hash(), label.value.hash());
    }
  };

  void Count(const std::vector<LabelSet::Label>& anchors, int sign);

  CowMap<LabelEntry, Entries, HashOfLabel> by_label_;  // The blank label has the unanchored ones.
  std::vector<std::pair<Symbol, int>> keys_;           // Of the anchors, with how many have each.
  int wide_ = 0;                                       // The objects without exactly one anchor.
};

}  // namespace placement
