#include "cache/columns/pod_index.hpp"
#include "cache/columns/resident.hpp"

#include <algorithm>

namespace placement::detail {
namespace {

// Order does not matter in the index's lists, and what came last tends to leave first.
template <typename T>
void EraseOne(std::vector<T>& items, const T& item) {
  *std::find(items.rbegin(), items.rend(), item) = items.back();
  items.pop_back();
}

template <typename Postings>
const auto& ListOf(const Postings& postings, const LabelEntry& label) {
  static const std::remove_cvref_t<decltype(*postings.Find(label))> kNone;
  const auto* found = postings.Find(label);
  return (found != nullptr ? *found : kNone).OrDefault();
}

}  // namespace

std::shared_ptr<const PodClass> PodIndex::Share(PodClass&& pod_class) const {
  if (const Cow<Members>* members = classes_.Find({&pod_class})) return (*members)->pod_class;
  return KeepClass(std::move(pod_class));
}

void PodIndex::Add(const std::shared_ptr<const PodClass>& pod_class, Slot node) {
  Members& members = classes_.Write({pod_class.get()}).Write();
  members.nodes.push_back(node);
  if (members.pod_class != nullptr) return;
  members.pod_class = pod_class;
  Post(*pod_class, true);
}

void PodIndex::Remove(const PodClass& pod_class, Slot node) {
  Members& members = classes_.Write({&pod_class}).Write();
  EraseOne(members.nodes, node);
  if (!members.nodes.empty()) return;
  const std::shared_ptr<const PodClass> stored = members.pod_class;
  Post(*stored, false);
  classes_.Erase({stored.get()});
}

void PodIndex::Post(const PodClass& pod_class, bool add) {
  if (pod_class.controller && pod_class.controller->spec) controlled_ += add ? 1 : -1;
  const auto post = [&](Postings& postings, const LabelEntry& label, const PodTerm* term) {
    std::vector<Posting>& list = postings.Write(label).Write();
    if (add) {
      list.push_back({&pod_class, term});
      return;
    }
    EraseOne(list, {&pod_class, term});
    if (list.empty()) postings.Erase(label);
  };
  for (const LabelSet::Label& label : pod_class.labels.all()) {
    post(classes_by_label_, {label.key, label.value}, nullptr);
  }
  for (const PodTerm& term : pod_class.terms) {
    if (!term.selector) continue;
    const std::span clauses = term.selector->clauses();
    const auto anchor = std::ranges::find(clauses, Operator::kIn, &Selector::Clause::op);
    if (anchor == clauses.end()) {
      post(terms_by_label_, {}, &term);
      continue;
    }
    for (const Symbol& value : anchor->values) post(terms_by_label_, {anchor->key, value}, &term);
  }
}

const std::vector<Slot>& PodIndex::NodesOf(const PodClass* pod_class) const {
  return (*classes_.Find({pod_class}))->nodes;
}

void PodIndex::ForEachClass(const Selector& selector, const ClusterView::PodVisitor& visit) const {
  const Selector::Clause* narrowest = nullptr;
  std::size_t fewest = SIZE_MAX;
  for (const Selector::Clause& clause : selector.clauses()) {
    if (clause.op != Operator::kIn) continue;
    std::size_t count = 0;
    for (const Symbol& value : clause.values) {
      count += ListOf(classes_by_label_, {clause.key, value}).size();
    }
    if (count < fewest) {
      narrowest = &clause;
      fewest = count;
    }
  }
  if (narrowest == nullptr) {
    classes_.ForEach([&](const ClassKey& key, const Cow<Members>& members) {
      if (selector.Matches(key.pod_class->labels)) visit(*key.pod_class, members->nodes);
    });
    return;
  }
  for (const Symbol& value : narrowest->values) {
    for (const Posting& posting : ListOf(classes_by_label_, {narrowest->key, value})) {
      const PodClass& pod_class = *posting.pod_class;
      if (selector.Matches(pod_class.labels)) visit(pod_class, NodesOf(&pod_class));
    }
  }
}

void PodIndex::ForEachTerm(const LabelSet& labels, const ClusterView::TermVisitor& visit) const {
  const auto visit_under = [&](const LabelEntry& label) {
    for (const Posting& posting : ListOf(terms_by_label_, label)) {
      const std::optional<Selector>& selector = posting.term->selector;
      if (selector && selector->Matches(labels)) visit(*posting.term, NodesOf(posting.pod_class));
    }
  };
  visit_under({});
  for (const LabelSet::Label& label : labels.all()) visit_under({label.key, label.value});
}

}  // namespace placement::detail
