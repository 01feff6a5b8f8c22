#pragma once

#include <cstddef>
#include <memory>
#include <vector>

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
    std::vector<Slot> nodes;
  };
  struct LabelHash {
    std::size_t operator()(const LabelEntry& label) const {
      return HashCombine(HashCombine(0, label.key.hash()), label.value.hash());
    }
  };
  struct Posting {
    const PodClass* pod_class;
    const PodTerm* term;  // Null in classes_by_label_.
    bool operator==(const Posting&) const = default;
  };
  using Postings = CowMap<LabelEntry, Cow<std::vector<Posting>>, LabelHash>;

  void Post(const PodClass& pod_class, bool add);
  [[nodiscard]] const std::vector<Slot>& NodesOf(const PodClass* pod_class) const;

  CowMap<ClassKey, Cow<Members>> classes_;
  Postings classes_by_label_;
  // Under each value of the term's first In clause or, if it has none, under no label.
  Postings terms_by_label_;
  std::int32_t controlled_ = 0;  // Classes.
};

}  // namespace placement::detail
