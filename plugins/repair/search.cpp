// Finds a core: clusters that keep every rule with at least one replica each. The core is widened
// by every cluster that no maxGroups forbids, and the replicas are shared out over all of those.
#include "repair/search.hpp"

#include <algorithm>
#include <map>

#include "cluster/needs.hpp"
#include "repair/bounds.hpp"
#include "repair/coverage.hpp"
#include "repair/few_clusters.hpp"
#include "repair/shares.hpp"

namespace placement::repair {
namespace {

constexpr std::size_t kAnySize = 0;

// Depth first over the items before `end`, taking each before leaving it out, so that the first
// core found is the earliest in the order of preference.
class CoreSearch {
 public:
  CoreSearch(const Problem& problem, Coverage forced, std::uint32_t end, Budget& budget)
      : problem_(problem), chosen_(std::move(forced)), end_(end), budget_(budget) {
    std::map<std::vector<std::uint32_t>, std::uint32_t> kinds;
    for (const Problem::Item& item : std::span(problem.items).first(end)) {
      kind_of_.push_back(
          kinds.try_emplace({item.groups.begin(), item.groups.end()}, kinds.size()).first->second);
    }
    ruled_out_.resize(kinds.size());
  }

  std::optional<Coverage> Find(std::size_t size) {
    size_ = size;
    found_.reset();
    Extend(0);
    return found_;
  }

 private:
  [[nodiscard]] bool IsOpen(std::uint32_t item) const {
    return !chosen_.has(item) && problem_.items[item].most > ruled_out_[kind_of_[item]] &&
           chosen_.Admits(item);
  }

  bool HoldsTotal(const Members& allowed) {
    return problem_.total == 0 ||
           Share(problem_, allowed, chosen_.members(), Fill::kInOrder, budget_).has_value();
  }

  bool MayStillSucceed(std::uint32_t from) {
    if (!budget_.Spend(problem_.items.size())) return false;
    Members open;
    for (std::uint32_t item = from; item < end_; ++item) {
      if (IsOpen(item)) open.push_back(item);
    }
    std::size_t slots = std::min(open.size(), problem_.most_clusters - chosen_.size());
    if (problem_.total > 0)
      slots = std::min(slots, static_cast<std::size_t>(problem_.total - chosen_.floors()));
    if (size_ != kAnySize) {
      if (chosen_.size() + slots < size_) return false;
      slots = size_ - chosen_.size();
    }
    if (FindObstacle(problem_, chosen_, open, slots)) return false;
    if (!problem_.tangled || end_ > kCompleteUpTo) return true;
    Members all;
    std::ranges::merge(chosen_.members(), open, std::back_inserter(all));
    return HoldsTotal(all);
  }

  void Extend(std::uint32_t from) {
    const bool sized = size_ == kAnySize || chosen_.size() == size_;
    if (sized && chosen_.Suffices() && HoldsTotal(chosen_.members())) found_ = chosen_;
    if (sized && size_ != kAnySize) return;
    std::vector<std::pair<std::uint32_t, std::int64_t>> undo;
    for (std::uint32_t item = from; item < end_ && !found_; ++item) {
      if (!IsOpen(item)) continue;
      if (!MayStillSucceed(item)) break;
      chosen_.Add(item);
      Extend(item + 1);
      chosen_.Remove(item);
      // What failed with this cluster fails with any that is in the same groups and no roomier.
      undo.emplace_back(kind_of_[item],
                        std::exchange(ruled_out_[kind_of_[item]], problem_.items[item].most));
    }
    for (std::size_t i = undo.size(); i-- > 0;) ruled_out_[undo[i].first] = undo[i].second;
  }

  const Problem& problem_;
  Coverage chosen_;
  std::uint32_t end_;
  Budget& budget_;
  std::vector<std::uint32_t> kind_of_;
  std::vector<std::int64_t> ruled_out_;  // By kind: clusters that hold no more than this.
  std::size_t size_ = kAnySize;
  std::optional<Coverage> found_;
};

// The core with the most clusters, or the fewest.
std::optional<Coverage> BestCore(const Problem& problem, const Coverage& forced, std::uint32_t end,
                                 Budget& budget) {
  CoreSearch search(problem, forced, end, budget);
  std::optional<Coverage> any = search.Find(kAnySize);
  if (!any || end > kCompleteUpTo || problem.by_price) return any;
  std::size_t size = problem.fewest ? std::max(forced.size(), problem.least_clusters)
                                    : std::min(end + forced.size(), problem.most_clusters);
  for (; problem.fewest ? size < any->size() : size > any->size();
       problem.fewest ? ++size : --size) {
    if (std::optional<Coverage> better = search.Find(size)) return better;
  }
  return any;
}

// The first clusters that meet every minGroups, with no thought for room.
std::optional<Coverage> QuickCore(Coverage core, std::uint32_t end) {
  for (std::uint32_t item = 0; item < end; ++item) {
    if (!core.has(item) && core.Lacks(item) && core.Admits(item)) core.Add(item);
  }
  for (std::uint32_t item = 0; item < end && !core.Suffices(); ++item) {
    if (!core.has(item) && core.Admits(item)) core.Add(item);
  }
  return core.Suffices() ? std::optional(std::move(core)) : std::nullopt;
}

// The core without the clusters that no minGroups needs, the last going first.
Members Needed(const Problem& problem, Coverage core) {
  const Members members = core.members();
  for (std::size_t i = members.size(); i-- > 0;) {
    if (problem.items[members[i]].least > 0) continue;
    core.Remove(members[i]);
    if (!core.Suffices()) core.Add(members[i]);
  }
  return core.members();
}

bool MeetsMinimums(const Problem& problem, const std::vector<std::int64_t>& counts) {
  Coverage used(problem);
  for (std::uint32_t item = 0; item < counts.size(); ++item) {
    if (counts[item] > 0) used.Add(item);
  }
  return used.Suffices();
}

std::optional<std::vector<std::int64_t>> CountsAround(const Problem& problem, const Coverage& core,
                                                      std::uint32_t end, Budget& budget) {
  Coverage allowed = core;
  // Filling in order leaves the clusters that it does not need empty.
  const bool widens = !problem.fewest || (problem.total > 0 && end > kCompleteUpTo);
  for (std::uint32_t item = 0; widens && item < end; ++item) {
    if (!allowed.has(item) && allowed.Allows(item)) allowed.Add(item);
  }
  if (problem.total == 0) {
    std::vector<std::int64_t> counts(problem.items.size());
    for (const std::uint32_t item : widens ? allowed.members() : Needed(problem, core))
      counts[item] = 1;
    return counts;
  }
  const Fill fill = problem.fewest ? Fill::kInOrder : Fill::kByWeight;
  auto counts = Share(problem, allowed.members(), {}, fill, budget);
  if (!counts || MeetsMinimums(problem, *counts)) return counts;
  return Share(problem, allowed.members(), Needed(problem, core), fill, budget);
}

// How much work a search may do.
Budget BudgetFor(const Problem& problem) {
  const std::size_t clusters = problem.items.size();
  // Few clusters have few subsets, so their budget only guards the integer programme.
  if (clusters <= kCompleteUpTo) return Budget(std::int64_t{1} << 30U, problem.deadline);
  constexpr std::int64_t kStepsEach = 200;
  return Budget(kStepsEach * std::max<std::int64_t>(static_cast<std::int64_t>(clusters), 1000) *
                    problem.budget,
                problem.deadline);
}

// Where maxGroups allows few of many clusters, the order of preference can be a poor one to search
// in. So it gets a short try, and if that settles nothing, a search by room follows.
std::optional<Coverage> FindCore(const Problem& problem, const Coverage& forced, std::uint32_t end,
                                 Budget& budget) {
  if (end <= kCompleteUpTo || problem.total == 0 || problem.most_clusters >= end)
    return BestCore(problem, forced, end, budget);
  constexpr std::size_t kPasses = 32;
  Budget brief(static_cast<std::int64_t>(kPasses * problem.most_clusters * problem.items.size()),
               problem.deadline);
  std::optional<Coverage> core = BestCore(problem, forced, end, brief);
  if (core || !brief.spent()) return core;
  Budget by_room = BudgetFor(problem);
  core = FindFewThatHold(problem, forced, end, by_room);
  return core || !by_room.spent() ? core : BestCore(problem, forced, end, budget);
}

std::optional<std::vector<std::int64_t>> FindCounts(const Problem& problem, Budget& budget) {
  const auto count = static_cast<std::uint32_t>(problem.items.size());
  Coverage forced(problem);
  for (std::uint32_t item = 0; item < count; ++item) {
    if (problem.items[item].least == 0) continue;
    if (!forced.Admits(item)) return std::nullopt;
    forced.Add(item);
  }
  // An overflow tier is opened only if those before it cannot do without.
  for (std::uint32_t end = problem.total > 0 ? 1 : count; end <= count && !budget.spent(); ++end) {
    if (end < count && problem.items[end].cluster->tier == problem.items[end - 1].cluster->tier)
      continue;
    if (end > kCompleteUpTo) {
      if (const std::optional<Coverage> core = QuickCore(forced, end)) {
        if (auto counts = CountsAround(problem, *core, end, budget)) return counts;
      }
    }
    if (const std::optional<Coverage> core = FindCore(problem, forced, end, budget)) {
      // The core is known to hold the total, so showing how does not count against the search.
      Budget fresh = BudgetFor(problem);
      if (auto counts = CountsAround(problem, *core, end, fresh)) return counts;
      return Share(problem, core->members(), core->members(), Fill::kInOrder,
                   fresh = BudgetFor(problem));
    }
  }
  return std::nullopt;
}

}  // namespace

Solution Solve(Problem problem) {
  Budget budget = BudgetFor(problem);
  std::optional<std::vector<std::int64_t>> counts = FindCounts(problem, budget);
  const bool out_of_budget = !counts && budget.spent();
  return {std::move(problem), std::move(counts), out_of_budget};
}

Solution SolveWithCheckedRoomFirst(std::span<const Candidate> candidates,
                                   const std::function<Problem(RoomUse)>& pose) {
  Solution checked = Solve(pose(RoomUse::kChecked));
  const auto may_have_more = [](const Candidate& each) { return CheckedRoom(each) < each.cap; };
  if (checked.counts || std::ranges::none_of(candidates, may_have_more)) return checked;
  Solution on_top = Solve(pose(RoomUse::kCheckedFirst));
  return on_top.counts ? std::move(on_top) : Solve(pose(RoomUse::kAny));
}

Allowance GrowingFrom(std::int64_t kept, const Candidate& cluster, RoomUse use) {
  const std::int64_t checked = std::max(kept, std::int64_t{cluster.held} + CheckedRoom(cluster));
  const std::int64_t any = std::max(kept, std::int64_t{cluster.held} + cluster.cap);
  switch (use) {
    case RoomUse::kChecked:
      return {kept, checked, kept, std::max<std::int64_t>(cluster.total_room() - kept, 0)};
    case RoomUse::kCheckedFirst:
      return {checked, any, checked, any - checked};
    case RoomUse::kAny:
      break;
  }
  return {kept, any, kept, any - kept};
}

}  // namespace placement::repair
