#include "repair/few_clusters.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include "repair/shares.hpp"

// Branch and bound. Under one rule alone, a set of clusters holds what each of its groups does, up
// to the group's cap, and a further cluster adds no more than it would add now. So with m clusters
// left to choose, the set ends up with at most what it holds and the m greatest gains. A cluster
// that falls short even beside the m - 1 greatest is dropped, which lowers the others' bounds too.

namespace placement::repair {
namespace {

// A step of the budget pays for this many looks at a cluster under one rule.
constexpr std::size_t kLooksInStep = 16;

class FewClusters {
 public:
  FewClusters(const Problem& problem, const Coverage& forced, std::uint32_t end, Budget& budget)
      : problem_(problem),
        chosen_(forced),
        budget_(budget),
        ways_(problem.rules.size() + 1),
        caps_(problem.caps),
        held_(ways_) {
    const auto uncapped = static_cast<std::uint32_t>(caps_.size());
    caps_.push_back(kNoCap);
    loads_.resize(caps_.size());
    std::map<std::vector<std::uint32_t>, std::uint32_t> kinds;
    for (const Problem::Item& item : problem.items) {
      // Counting a cluster in one of its zones alone is a relaxation, and so still a bound.
      group_of_.resize(group_of_.size() + ways_, uncapped);
      std::int64_t room = std::min(item.most, problem.total);
      for (const std::uint32_t group : item.groups) {
        group_of_[rooms_.size() * ways_ + problem.rule_of[group]] = group;
        room = std::min(room, caps_[group]);
      }
      rooms_.push_back(room);
      kind_of_.push_back(
          kinds.try_emplace({item.groups.begin(), item.groups.end()}, kinds.size()).first->second);
    }
    for (std::uint32_t item = 0; item < problem.items.size(); ++item) {
      if (forced.has(item)) {
        Load(item, 1);
      } else if (item < end) {
        open_.push_back(item);
      }
    }
    std::ranges::stable_sort(open_, std::greater<>(),
                             [&](std::uint32_t item) { return rooms_[item]; });
  }

  std::optional<Coverage> Find() { return Extend(open_) ? std::optional(chosen_) : std::nullopt; }

 private:
  [[nodiscard]] std::int64_t Gain(std::uint32_t item, std::size_t way) const {
    const std::uint32_t group = group_of_[item * ways_ + way];
    return std::clamp<std::int64_t>(caps_[group] - loads_[group], 0, rooms_[item]);
  }

  void Load(std::uint32_t item, int sign) {
    for (std::size_t way = 0; way < ways_; ++way) {
      const std::uint32_t group = group_of_[item * ways_ + way];
      held_[way] -= std::min(loads_[group], caps_[group]);
      loads_[group] += sign * rooms_[item];
      held_[way] += std::min(loads_[group], caps_[group]);
    }
  }

  // Drops the items that cannot be part of an answer under this way of counting. Returns false if
  // there is no answer at all.
  bool Narrow(Members& open, std::size_t way, std::size_t slots) {
    // The items are in the order of their room, so each group's first fill it.
    gains_.clear();
    filled_ = loads_;
    for (const std::uint32_t item : open) {
      const std::uint32_t group = group_of_[item * ways_ + way];
      const std::int64_t gain = std::min(caps_[group] - filled_[group], rooms_[item]);
      if (gain <= 0) continue;
      filled_[group] += gain;
      gains_.push_back(gain);
    }
    gains_.resize(std::max(gains_.size(), slots));
    const auto last = gains_.begin() + static_cast<std::ptrdiff_t>(slots - 1);
    std::ranges::nth_element(gains_, last, std::greater<>());
    const std::int64_t lacking = problem_.total - std::accumulate(gains_.begin(), last, held_[way]);
    if (*last < lacking) return false;
    if (lacking > 0)
      std::erase_if(open, [&](std::uint32_t item) { return Gain(item, way) < lacking; });
    return true;
  }

  bool MayReachMinimums(Members& open, std::size_t slots) const {
    for (std::size_t index = 0; index < problem_.rules.size(); ++index) {
      const Problem::Rule& rule = problem_.rules[index];
      if (rule.overlapping || chosen_.covered(index) + slots > rule.least) continue;
      if (chosen_.covered(index) + slots < rule.least) return false;
      std::erase_if(open, [&](std::uint32_t item) {
        const std::uint32_t group = group_of_[item * ways_ + index];
        return group == problem_.caps.size() || chosen_.covers(group);
      });
    }
    return chosen_.size() + std::min(slots, open.size()) >= problem_.least_clusters;
  }

  bool MayStillSucceed(Members& open) {
    const std::size_t slots = std::min(problem_.most_clusters - chosen_.size(), open.size());
    if (slots == 0 || !MayReachMinimums(open, slots)) return false;
    for (std::size_t before = SIZE_MAX; open.size() < before;) {
      before = open.size();
      if (!budget_.Spend(1 + open.size() * ways_ / kLooksInStep)) return false;
      for (std::size_t way = 0; way < ways_; ++way) {
        if (!Narrow(open, way, slots)) return false;
      }
    }
    return !open.empty();
  }

  bool IsAnswer() {
    if (!chosen_.Suffices() || std::ranges::min(held_) < problem_.total) return false;
    const Members members = chosen_.members();
    return Share(problem_, members, members, Fill::kInOrder, budget_).has_value();
  }

  // On success, `chosen_` is the answer.
  bool Extend(Members open) {
    if (IsAnswer()) return true;
    std::erase_if(open, [&](std::uint32_t item) { return !chosen_.Admits(item); });
    while (MayStillSucceed(open)) {
      const auto best = std::ranges::max_element(open, {}, [&](std::uint32_t item) {
        std::int64_t least = kNoCap;
        for (std::size_t way = 0; way < ways_; ++way)
          least = std::min(least, held_[way] + Gain(item, way));
        return least;
      });
      const std::uint32_t item = *best;
      open.erase(best);
      chosen_.Add(item);
      Load(item, 1);
      if (Extend(open)) return true;
      Load(item, -1);
      chosen_.Remove(item);
      // What failed with this cluster fails with any that is in the same groups and no roomier.
      std::erase_if(open, [&](std::uint32_t other) {
        return kind_of_[other] == kind_of_[item] && rooms_[other] <= rooms_[item];
      });
    }
    return false;
  }

  const Problem& problem_;
  Coverage chosen_;
  Budget& budget_;
  // The ways of counting what a set holds: under each rule, and last under none.
  std::size_t ways_;
  std::vector<std::int64_t> caps_, loads_;  // By group. The last stands for no group.
  std::vector<std::int64_t> held_;          // By way.
  std::vector<std::uint32_t> group_of_;     // By item, and then by way.
  std::vector<std::int64_t> rooms_;         // By item, within the caps of its groups.
  std::vector<std::uint32_t> kind_of_;      // By item. Those of a kind are in the same groups.
  Members open_;
  std::vector<std::int64_t> gains_, filled_;  // Only kept for their memory.
};

}  // namespace

std::optional<Coverage> FindFewThatHold(const Problem& problem, const Coverage& forced,
                                        std::uint32_t end, Budget& budget) {
  return FewClusters(problem, forced, end, budget).Find();
}

}  // namespace placement::repair
