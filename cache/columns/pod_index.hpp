#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "cache/columns/cow_bag.hpp"
#include "placement/plugin/cluster_view.hpp"
#include "placement/plugin/cow_map.hpp"

namespace placement::detail {

// A cluster's pods by class, and its classes by label and by the labels that their terms select.
class PodIndex {
 public:
  // The stored class that equals `pod_class`, or else a new one.
  [[nodiscard]] std::shared_ptr<const PodClass> Share(PodClass&& pod_class) const;

  void Add(const std::shared_ptr<const PodClass>& pod_class, Slot node);
  // REQUIRES: it was added.
  void Remove(const PodClass& pod_class, Slot node);

  void ForEachClass(const Selector& selector, const ClusterView::PodVisitor& visit) const;
  void ForEachTerm(const LabelSet& labels, const ClusterView::TermVisitor& visit) const;
  [[nodiscard]] bool has_terms() const { return !terms_by_label_.empty(); }
  // Whether any pod has a controller that could replace it on another node.
  [[nodiscard]] bool has_controlled() const { return controlled_ > 0; }

 private:
  struct ClassKey {
    const PodClass* pod_class;
    [[nodiscard]] std::size_t hash() const { return pod_class->hash; }
    bool operator==(const ClassKey& other) const {
      return pod_class == other.pod_class || *pod_class == *other.pod_class;
    }
  };
  struct Members {
    std::shared_ptr<const PodClass> pod_class;  // Keeps alive all that the maps point to.
    CowBag<Slot> nodes;
    std::vector<const Selector::Clause*> anchors;  // By term: the clause that it is posted under.
  };
  struct LabelHash {
    std::size_t operator()(const LabelEntry& label) const {
      return HashCombine(HashCombine(0, label.key.hash()), label.value.hash());
    }
  };
  struct TermOf {
    const PodClass* pod_class;
    const PodTerm* term;

    [[nodiscard]] std::size_t hash() const { return pod_class->hash; }
    bool operator==(const TermOf&) const = default;
  };
  template <typename Bag>
  using Postings = CowMap<LabelEntry, Cow<Bag>, LabelHash>;

  [[nodiscard]] const Selector::Clause* AnchorOf(const PodTerm& term) const;
  void Post(const Members& members, bool add);
  [[nodiscard]] const CowBag<Slot>& NodesOf(const PodClass* pod_class) const;

  CowMap<ClassKey, Cow<Members>> classes_;
  Postings<CowBag<const PodClass*>> classes_by_label_;
  // Under each value of one of the term's In clauses or, if it has none, under no label.
  Postings<CowBag<TermOf, MemberHash>> terms_by_label_;
  std::int32_t controlled_ = 0;  // Classes.
};

}  // namespace placement::detail
