#include "cache/room/holder_index.hpp"

#include <algorithm>
#include <functional>

#include "cache/binding_table.hpp"
#include "cache/columns/narrowest_clause.hpp"

namespace placement::detail {
namespace {

std::size_t MarkOfNamespace(std::string_view name) { return std::hash<std::string_view>()(name); }

std::size_t MarkOfName(std::size_t space, std::string_view name) {
  return HashCombine(space, std::hash<std::string_view>()(name));
}

// Without a key, it stands for any labels at all.
std::size_t MarkOfLabel(std::size_t space, SymbolId key, SymbolId value) {
  return HashCombine(HashCombine(space, key.hash()), value.hash());
}

}  // namespace

// Every pod that the share could own has one of these.
std::vector<HolderIndex::Mark> HolderIndex::MarksOf(const std::string& key,
                                                    const Hold::Share& share) const {
  const Mark space = MarkOfNamespace(share.resident->pod_class->namespace_name.text());
  if (share.origin == nullptr || !share.origin->selector)
    return {MarkOfName(space, WorkloadOf(key).name)};
  // The clause with the fewest holders so far, since a chart's workloads all share some labels.
  const Selector::Clause* clause =
      NarrowestClause(*share.origin->selector, [&](const LabelEntry& label) -> std::size_t {
        const auto found = by_mark_.find(MarkOfLabel(space, label.key, label.value));
        return found != by_mark_.end() ? found->second.size() : 0;
      });
  if (clause == nullptr) return {MarkOfLabel(space, {}, {})};
  std::vector<Mark> marks;
  marks.reserve(clause->values.size());
  for (const Symbol& value : clause->values)
    marks.push_back(MarkOfLabel(space, clause->key, value));
  return marks;
}

void HolderIndex::Add(const std::string& key, const Hold::Share& share) {
  std::vector<Mark> marks = MarksOf(key, share);
  marks.push_back(MarkOfNamespace(share.resident->pod_class->namespace_name.text()));
  auto& [stored, own] = *marks_of_.try_emplace(key).first;
  for (const Mark mark : marks) {
    if (by_mark_[mark].insert(stored).second) own.push_back(mark);
  }
}

void HolderIndex::Remove(std::string_view key) {
  const auto holder = marks_of_.find(key);
  if (holder == marks_of_.end()) return;
  for (const Mark mark : holder->second) {
    const auto marked = by_mark_.find(mark);
    marked->second.erase(key);
    if (marked->second.empty()) by_mark_.erase(marked);
  }
  marks_of_.erase(holder);
}

void HolderIndex::Append(Mark mark, Keys& keys) const {
  if (const auto found = by_mark_.find(mark); found != by_mark_.end())
    keys.insert(keys.end(), found->second.begin(), found->second.end());
}

HolderIndex::Keys HolderIndex::All() const {
  Keys keys;
  keys.reserve(marks_of_.size());
  for (const auto& holder : marks_of_) keys.emplace_back(holder.first);
  return keys;
}

HolderIndex::Keys HolderIndex::InNamespace(std::string_view name) const {
  Keys keys;
  Append(MarkOfNamespace(name), keys);
  return keys;
}

HolderIndex::Keys HolderIndex::ThatMayOwn(const Resident& pod) const {
  const Mark space = MarkOfNamespace(pod.pod_class->namespace_name.text());
  Keys keys;
  Append(MarkOfLabel(space, {}, {}), keys);
  for (const LabelSet::Label& label : pod.pod_class->labels.all())
    Append(MarkOfLabel(space, label.key, label.value), keys);
  // The pod web-5d4f8c-x7k2p may be a workload itself, or one of web-5d4f8c's, or one of web's.
  std::string_view name = pod.name;
  for (std::size_t end = name.size(); end != std::string_view::npos; end = name.rfind('-')) {
    name = name.substr(0, end);
    Append(MarkOfName(space, name), keys);
  }
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return keys;
}

}  // namespace placement::detail
