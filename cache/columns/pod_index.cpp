#include "cache/columns/pod_index.hpp"
#include "cache/columns/narrowest_clause.hpp"
#include "cache/columns/resident.hpp"

#include <algorithm>

namespace placement::detail {
namespace {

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
  members.nodes.Add(node);
  if (members.pod_class != nullptr) return;
  members.pod_class = pod_class;
  for (const PodTerm& term : pod_class->terms) members.anchors.push_back(AnchorOf(term));
  Post(members, true);
}

void PodIndex::Remove(const PodClass& pod_class, Slot node) {
  Members& members = classes_.Write({&pod_class}).Write();
  members.nodes.Remove(node);
  if (members.nodes.size() > 0) return;
  const std::shared_ptr<const PodClass> stored = members.pod_class;
  Post(members, false);
  classes_.Erase({stored.get()});
}

// A pod is checked against every term that is posted under one of its labels. So a term goes under
// its rarest: not component=server, which all charts have, but the name of its own release.
const Selector::Clause* PodIndex::AnchorOf(const PodTerm& term) const {
  if (!term.selector) return nullptr;
  return NarrowestClause(*term.selector, [&](const LabelEntry& label) {
    return ListOf(classes_by_label_, label).size() + ListOf(terms_by_label_, label).size();
  });
}

void PodIndex::Post(const Members& members, bool add) {
  const PodClass& pod_class = *members.pod_class;
  if (pod_class.controller && pod_class.controller->spec) controlled_ += add ? 1 : -1;
  const auto post = [&](auto& postings, const LabelEntry& label, const auto& posting) {
    auto& list = postings.Write(label).Write();
    if (add) return list.Add(posting);
    list.Remove(posting);
    if (list.size() == 0) postings.Erase(label);
  };
  for (const LabelSet::Label& label : pod_class.labels.all())
    post(classes_by_label_, {label.key, label.value}, &pod_class);
  for (std::size_t i = 0; i < pod_class.terms.size(); ++i) {
    const TermOf term{&pod_class, &pod_class.terms[i]};
    if (const Selector::Clause* anchor = members.anchors[i]) {
      for (const Symbol& value : anchor->values) post(terms_by_label_, {anchor->key, value}, term);
    } else if (term.term->selector) {
      post(terms_by_label_, {}, term);
    }
  }
}

const CowBag<Slot>& PodIndex::NodesOf(const PodClass* pod_class) const {
  return (*classes_.Find({pod_class}))->nodes;
}

void PodIndex::ForEachClass(const Selector& selector, const ClusterView::PodVisitor& visit) const {
  const auto visit_if_matched = [&](const PodClass* pods) {
    if (!selector.Matches(pods->labels)) return;
    NodesOf(pods).ForEachPart([&](std::span<const Slot> nodes) { visit(*pods, nodes); });
  };
  const Selector::Clause* narrowest = NarrowestClause(
      selector, [&](const LabelEntry& label) { return ListOf(classes_by_label_, label).size(); });
  if (narrowest == nullptr) {
    return classes_.ForEach(
        [&](const ClassKey& key, const auto& /*members*/) { visit_if_matched(key.pod_class); });
  }
  for (const Symbol& value : narrowest->values)
    ListOf(classes_by_label_, {narrowest->key, value}).ForEach(visit_if_matched);
}

void PodIndex::ForEachTerm(const LabelSet& labels, const ClusterView::TermVisitor& visit) const {
  const auto visit_if_matched = [&](const TermOf& each) {
    const std::optional<Selector>& selector = each.term->selector;
    if (!selector || !selector->Matches(labels)) return;
    NodesOf(each.pod_class).ForEachPart([&](std::span<const Slot> on) { visit(*each.term, on); });
  };
  ListOf(terms_by_label_, {}).ForEach(visit_if_matched);
  for (const LabelSet::Label& label : labels.all())
    ListOf(terms_by_label_, {label.key, label.value}).ForEach(visit_if_matched);
}

}  // namespace placement::detail
