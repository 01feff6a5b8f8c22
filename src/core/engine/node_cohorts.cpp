#include "src/core/engine/node_cohorts.hpp"

#include <algorithm>
#include <functional>

namespace placement {

bool NodeCohorts::IsWorse(const Member& a, const Member& b) const {
  if (a.own != b.own) return a.own < b.own;
  return ties_ != nullptr ? ties_->Prefers(b.node, a.node) : *b.name < *a.name;
}

bool NodeCohorts::Add(std::size_t block, const RowMask& rows) {
  if (rows.empty()) return true;
  RowValues own;  // NOLINT(*-member-init): the rows that are read are filled.
  scores_.OwnTotals(block, rows, own);
  bool is_known = true;
  rows.ForEach([&](std::size_t row) {
    traits_.clear();
    is_known = is_known && scores_.AppendTraits(SlotAt(block, row), traits_);
    if (!is_known) return;
    std::vector<Member>& heap = cohorts_[traits_];
    heap.push_back({own[row], SlotAt(block, row), &cluster_.block(block).name(row)});
    std::ranges::push_heap(heap, std::bind_front(&NodeCohorts::IsWorse, this));
  });
  // Scoring a lone node costs about as much as scoring an eighth of a block.
  return is_known && cohorts_.size() <= std::min(kBlockRows, 8 * cluster_.block_count());
}

std::optional<NodePick> NodeCohorts::TakeBest() {
  if (cohorts_.empty()) return std::nullopt;
  firsts_.clear();
  totals_.clear();
  for (const auto& [traits, heap] : cohorts_) {
    firsts_.push_back(heap.front().node);
    totals_.push_back(heap.front().own);
  }
  scores_.AddRelativeTotals(firsts_, totals_);

  auto winner = cohorts_.end();
  Member best;
  auto total = totals_.begin();
  for (auto cohort = cohorts_.begin(); cohort != cohorts_.end(); ++cohort) {
    const Member first{*total++, cohort->second.front().node, cohort->second.front().name};
    if (winner != cohorts_.end() && IsWorse(first, best)) continue;
    winner = cohort;
    best = first;
  }
  std::vector<Member>& heap = winner->second;
  std::ranges::pop_heap(heap, std::bind_front(&NodeCohorts::IsWorse, this));
  heap.pop_back();
  if (heap.empty()) cohorts_.erase(winner);
  return NodePick{best.node, best.own};
}

}  // namespace placement
