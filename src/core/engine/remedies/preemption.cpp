// Preemption across clusters: raise one cluster's cap at a time, where the next replica does the
// least harm, until the repairer finds an answer; then lower again the caps that it does not need.
#include <algorithm>

#include "src/core/engine/attempt.hpp"

namespace placement {

bool Attempt::HasAnswer() {
  job_.splitter.CheckDeadline();
  std::int64_t holdings = 0;
  for (const Candidate& each : candidates_) holdings += std::int64_t{each.held} + each.cap;
  if (holdings < (job_.is_set ? 1 : job_.request.replicas)) return false;
  const std::size_t earlier_warnings = warnings_.size();
  proposing_ = true;
  const bool found = !job_.pipeline.repairer.Call(&PlacementRepairer::Repair, *this,
                                                  std::span(candidates_), false, chosen_);
  proposing_ = false;
  warnings_.resize(earlier_warnings);
  return found;
}

bool Attempt::MakeRoom() {
  struct Member {
    Candidate* cluster;
    Trial* trial;
    std::int32_t ceiling;  // What quotas and the request itself allow.
    std::optional<Harm> next;

    void LookAhead() {
      next = cluster->cap < ceiling ? trial->Force(cluster->cap + 1) : std::nullopt;
    }
  };
  const std::int32_t whole = job_.is_set ? 1 : job_.request.replicas;
  std::vector<Member> members;
  std::size_t rows = 0;
  for (Candidate& each : candidates_) {
    const std::int32_t ceiling = std::clamp(whole - each.held, 0, CeilingOf(each));
    if (!HasRealNodes(each.slot) || ceiling == 0) continue;
    members.push_back({&each, &StartTrial(each.slot), ceiling});
    rows += job_.data.clusters[each.slot].node_count();
  }
  job_.splitter.ForEach(members.size(), rows, [&](std::size_t i) {
    members[i].cluster->cap = members[i].trial->Fit(members[i].ceiling);
    members[i].LookAhead();
  });

  std::vector<Candidate*> raised;
  while (!HasAnswer()) {
    std::erase_if(members, [](const Member& each) { return !each.next; });
    if (members.empty()) return false;
    Member& gentlest = *std::ranges::min_element(members, [](const Member& a, const Member& b) {
      return a.next != b.next ? a.next < b.next : RanksBefore(*a.cluster, *b.cluster);
    });
    ++raised.emplace_back(gentlest.cluster)->cap;
    gentlest.LookAhead();
  }
  for (std::size_t i = raised.size(); i-- > 0;) {
    --raised[i]->cap;
    if (!HasAnswer()) ++raised[i]->cap;
  }
  return true;
}

}  // namespace placement
