#include "src/core/rightsize/search.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "src/core/rightsize/balance.hpp"

namespace placement::rightsize {
namespace {

// The balance proposes nodes, and a rehearsal shows which pods they would leave without a place.
// The needs are raised by those until a proposal works, and then halved back toward the last
// proposal that did not.
class Rearrangement {
 public:
  Rearrangement(const Layout& layout, Rehearser& rehearser, double ceiling, bool may_add)
      : layout_(layout),
        rehearser_(rehearser),
        balance_(layout),
        limits_(balance_.FullLimits()),
        ceiling_(ceiling) {
    if (!may_add) std::ranges::fill(limits_.to_add, 0);
  }

  std::optional<Layout> Run() && {
    constexpr int kMostTries = 16;
    // No large cluster is ever packed to the last core. With few tries, the first had better work.
    const double slack = rehearser_.Affords(4 * layout_.inventory().pods.size()) ? 0.02 : 0.045;
    Balance::Lines needs = balance_.NeedsWithSlack(layout_.nodes().size() > 50 ? slack : 0);
    for (int tries = 0; tries < kMostTries; ++tries) {
      const std::optional<Refit> refit = balance_.Cheapest(needs, limits_);
      const bool is_new = refit && std::ranges::count(tried_, *refit) == 0;
      const bool saves = refit && layout_.CostAfter(*refit) < ceiling_ - kCostTolerance;
      if (!saves && !best_) break;
      if (saves && is_new && !tried_.empty() && !rehearser_.Affords(CountMoves(layout_, *refit)) &&
          (best_ || tried_.size() > 2))
        break;
      if (!saves) {
        enough_ = needs;
      } else if (!is_new) {
        too_few_ = needs;
        boldness_ *= 2;
      } else if (!Rehearse(*refit, needs)) {
        continue;
      }
      if (!ChooseNext(needs)) break;
    }
    if (!best_ && failure_) KeepWhatIsStuck(*std::move(failure_));
    return std::move(best_);
  }

 private:
  // Returns false if nothing was learnt of the needs, but only of the limits.
  bool Rehearse(const Refit& refit, const Balance::Lines& needs) {
    tried_.push_back(refit);
    Rehearsal rehearsal = rehearser_.Try(layout_, refit, {.to_the_end = !best_});
    if (const std::size_t allowed = rehearsal.added.size(); allowed < refit.added.size()) {
      // A limit that groups share has been reached.
      const Id offer = refit.added[allowed];
      limits_.to_add[offer - layout_.inventory().node_count] =
          std::count(refit.added.begin(), refit.added.begin() + std::ssize(rehearsal.added), offer);
      return false;
    }
    if (rehearsal.works() && layout_.FindBroken(refit) == nullptr) {
      Keep(std::move(rehearsal));
      enough_ = needs;
      return true;
    }
    too_few_ = needs;
    for (const auto& [pod, had_room] : rehearsal.stuck) {
      if (had_room || IsLarge(pod)) limits_.kept[layout_.NodeOf(pod)] = true;
    }
    failure_ = std::move(rehearsal);
    return true;
  }

  [[nodiscard]] bool IsLarge(Id pod) const {
    const Amounts& size = layout_.MachineOf(layout_.NodeOf(pod)).size;
    return !std::ranges::equal(layout_.inventory().pods[pod].shape->amounts, size,
                               [](double own, double all) { return 2 * own <= all; });
  }

  void Keep(Rehearsal&& rehearsal) {
    best_ = layout_;
    best_->Take(std::move(rehearsal));
    ceiling_ = best_->cost();
  }

  // Returns whether there are needs left that are worth a try.
  bool ChooseNext(Balance::Lines& needs) {
    if (best_ && too_few_.empty()) {
      for (double& need : needs) need *= 0.98;
      return std::ranges::equal(needs, balance_.needs(),
                                [](double now, double least) { return now >= 0.9 * least; });
    }
    if (best_) {
      std::ranges::transform(too_few_, enough_, needs.begin(),
                             [](double a, double b) { return (a + b) / 2; });
      return !std::ranges::equal(too_few_, enough_,
                                 [](double a, double b) { return b <= a * 1.002; });
    }
    if (!failure_) return false;
    // With few tries to spare, it is better to raise them too far.
    const bool is_short = !rehearser_.Affords(3 * CountMoves(layout_, failure_->refit));
    Balance::Lines lacking(needs.size());
    for (const Rehearsal::Stuck& each : failure_->stuck) balance_.AddNeedsOf(each.pod, 1, lacking);
    for (std::size_t i = 0; i < needs.size(); ++i) {
      if (lacking[i] > 0)
        needs[i] += boldness_ * (is_short ? lacking[i] + 0.015 * needs[i]
                                          : 0.7 * lacking[i] + 0.004 * needs[i]);
    }
    return true;
  }

  // The last resort: the nodes of the pods that found no place stay.
  void KeepWhatIsStuck(Rehearsal rehearsal) {
    for (int tries = 0; tries < 4 && !rehearsal.stuck.empty(); ++tries) {
      Refit refit = std::move(rehearsal.refit);
      for (const Rehearsal::Stuck& each : rehearsal.stuck)
        std::erase(refit.removed, layout_.NodeOf(each.pod));
      if (layout_.CostAfter(refit) >= ceiling_ - kCostTolerance) return;
      rehearsal = rehearser_.Try(layout_, std::move(refit), {.to_the_end = true});
    }
    if (rehearsal.works() && layout_.FindBroken(rehearsal.refit) == nullptr)
      Keep(std::move(rehearsal));
  }

  const Layout& layout_;
  Rehearser& rehearser_;
  const Balance balance_;
  Balance::Limits limits_;
  double ceiling_;
  std::optional<Layout> best_;
  std::vector<Refit> tried_;
  std::optional<Rehearsal> failure_;  // The latest.
  Balance::Lines too_few_, enough_;
  double boldness_ = 1;
};

// Each multiset of up to `most` of the offers.
std::vector<std::vector<Id>> ListAdditions(std::span<const Id> offers, std::size_t most) {
  std::vector<std::vector<Id>> all = {{}};
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (const Id offer : offers) {
      if (all[i].size() == most || (!all[i].empty() && offer < all[i].back())) continue;
      std::vector<Id> longer = all[i];
      longer.push_back(offer);
      all.push_back(std::move(longer));
    }
  }
  return all;
}

// The cheapest first.
std::vector<Id> OpenOffers(const Layout& layout, const Balance& balance) {
  const Inventory& inventory = layout.inventory();
  const std::vector<std::int64_t> to_add = balance.FullLimits().to_add;
  std::vector<Id> offers;
  for (Id i = 0; i < to_add.size(); ++i) {
    if (to_add[i] > 0) offers.push_back(inventory.node_count + i);
  }
  std::ranges::stable_sort(offers, {}, [&](Id offer) { return inventory.machines[offer].price; });
  return offers;
}

// Whether `after` saves enough over `before` to be worth its evictions. It must save at least
// kLeastSaving of the cost.
//
// A plan that adds nodes must save more. Pods pack a little better or worse on different nodes by
// chance, and the fewer the nodes, the larger that effect. Without a margin for it, running
// rightsize again on the result would often propose yet another swap of nodes. A cluster with at
// most kFewPods pods needs no margin, because the search can try everything there.
bool IsWorthwhile(const Layout& before, const Layout& after) {
  constexpr std::size_t kFewPods = 32;
  const auto nodes = std::ranges::count(before.nodes(), false, &Layout::Node::departed);
  const bool is_lucky =
      !after.RefitFrom(before).added.empty() && before.inventory().pods.size() > kFewPods;
  const double luck = is_lucky ? 0.04 + 0.2 / std::sqrt(static_cast<double>(nodes)) : 0;
  return after.cost() < before.cost() * (1 - std::max(kLeastSaving, luck));
}

// Improves `found` by removing or replacing nodes one at a time with DrainInTurn. Only nodes whose
// pods use less than the fraction `most_use` of them are tried.
//
// A plan is carried out as a single change from `origin`, so steps are kept only if Retrace can
// reach their result that way. If it cannot, the first half of the steps is tried, and so on. A
// node whose step fails by itself is not tried again.
void Trim(const Layout& origin, Found& found, Rehearser& rehearser, double most_use) {
  std::set<Id> refused;  // Nodes whose step cannot be retraced.
  std::size_t most_steps = SIZE_MAX;
  // The first three tries are made even if the budget is spent. They are then limited to nearly
  // empty nodes, unless the search has not moved any pod yet.
  const int owed = found.layout.moved().size() == origin.moved().size() ? 3 : 0;
  for (int tries = 0; tries < 24; ++tries) {
    if (tries >= owed && !rehearser.Affords(2 * found.layout.moved().size())) {
      if (tries >= 3) return;
      most_use = kNearlyEmpty;
    }
    std::vector<Id> nodes = ByGainForEffort(found.layout);
    std::erase_if(nodes, [&](Id node) {
      return found.layout.UseOf(node) >= most_use || refused.contains(node);
    });
    Layout wanted = found.layout;
    std::size_t count = 0;
    const std::vector<Refit> steps =
        DrainInTurn(wanted, rehearser, nodes, [&](const Refit&) { return ++count == most_steps; });
    if (steps.empty()) return;
    if (std::optional<Layout> retraced = rehearser.Retrace(origin, wanted)) {
      found.layout = *std::move(retraced);
      most_steps = SIZE_MAX;
      continue;
    }
    most_steps = steps.size() / 2;
    if (most_steps > 0) continue;
    const Id node = steps.front().removed.front();
    refused.insert(node);
    found.leaves_more = found.leaves_more || found.layout.UseOf(node) < kNearlyEmpty ||
                        IsWorthwhile(found.layout, wanted);
    most_steps = SIZE_MAX;
  }
}

}  // namespace

// Each round starts from the result of the one before, as a second run would.
Found FindCheapest(const Layout& origin, Rehearser& rehearser) {
  constexpr int kMostRounds = 4;
  Found found{origin};
  for (int round = 0; round < kMostRounds; ++round) {
    const double before = found.layout.cost();
    const double ceiling = before * (1 - kLeastSaving);
    std::optional<Layout> wanted = TryEveryRefit(found.layout, rehearser);
    if (auto other = Rearrange(found.layout, rehearser, wanted ? wanted->cost() : ceiling, true))
      wanted = std::move(other);
    const bool is_worthwhile = wanted && IsWorthwhile(found.layout, *wanted);
    if (wanted && round > 0) wanted = rehearser.Retrace(origin, *wanted);
    found.leaves_more = is_worthwhile && !wanted;
    const bool trims = wanted || round == 0;
    if (wanted) found.layout = *std::move(wanted);
    if (trims) Trim(origin, found, rehearser, HUGE_VAL);
    if (found.layout.cost() > before - kCostTolerance) break;
  }
  if (IsWorthwhile(origin, found.layout) || found.layout.moved().size() == origin.moved().size())
    return found;
  found = {
      Rearrange(origin, rehearser, origin.cost() * (1 - kLeastSaving), false).value_or(origin)};
  Trim(origin, found, rehearser, kNearlyEmpty);
  return found;
}

std::optional<Layout> Rearrange(const Layout& layout, Rehearser& rehearser, double ceiling,
                                bool may_add) {
  return Rearrangement(layout, rehearser, ceiling, may_add).Run();
}

std::optional<Layout> TryEveryRefit(const Layout& layout, Rehearser& rehearser,
                                    std::int64_t most_moves) {
  constexpr std::size_t kMostNodes = 10;
  constexpr std::size_t kMostOffers = 6;
  constexpr std::size_t kMostAdded = 3;
  constexpr std::size_t kRefitsForOnePod = 32;  // So many are weighed in the time to schedule one.
  const std::vector<Id> nodes = ByGainForEffort(layout);
  if (nodes.empty() || nodes.size() > kMostNodes) return std::nullopt;
  const Balance balance(layout);
  std::vector<Id> offers = OpenOffers(layout, balance);
  offers.resize(std::min(offers.size(), kMostOffers));
  const std::vector<std::vector<Id>> additions = ListAdditions(offers, kMostAdded);
  const std::size_t effort = (additions.size() << nodes.size()) / kRefitsForOnePod;
  if (!rehearser.Affords(2 * effort)) return std::nullopt;
  rehearser.Spend(effort);

  struct Candidate {
    std::int64_t rank;  // The cost, rounded so that equal sums tie.
    std::size_t moves;
    Refit refit;
  };
  std::vector<Candidate> candidates;
  for (std::uint32_t set = 1; set < 1U << nodes.size(); ++set) {
    Refit refit;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if ((set >> i & 1U) != 0) refit.removed.push_back(nodes[i]);
    }
    std::ranges::sort(refit.removed);
    const std::size_t moves = CountMoves(layout, refit);
    for (std::size_t i = 0; i < additions.size() && std::cmp_less_equal(moves, most_moves); ++i) {
      refit.added = additions[i];
      const double share = layout.CostAfter(refit) / layout.cost();
      if (share < 1 - kCostTolerance && balance.Allows(refit))
        candidates.push_back({std::llround(share * 1e9), moves, refit});
    }
  }
  std::ranges::stable_sort(candidates, {}, [](const Candidate& each) {
    return std::tuple(each.rank, each.moves, each.refit.added.size());
  });
  for (Candidate& each : candidates) {
    if (!rehearser.Affords(each.moves)) break;
    if (auto after = rehearser.Apply(layout, std::move(each.refit))) return after;
  }
  return std::nullopt;
}

std::vector<Refit> DrainInTurn(Layout& layout, Rehearser& rehearser, std::span<const Id> nodes,
                               const std::function<bool(const Refit&)>& is_enough) {
  constexpr int kMostTriesForOne = 4;
  const Layout start = layout;
  const Balance balance(start);
  const std::vector<Id> offers = OpenOffers(start, balance);
  Balance::Lines surplus = balance.surplus();
  std::vector<Refit> steps;
  for (const Id node : nodes) {
    int tries = 0;
    for (std::size_t i = 0; i <= offers.size() && tries < kMostTriesForOne; ++i) {
      Refit step{{node}};
      if (i > 0) step.added = {offers[i - 1]};
      if (layout.CostAfter(step) > layout.cost() - kCostTolerance) break;
      Balance::Lines left = balance.ChangeOf(step);
      std::ranges::transform(left, surplus, left.begin(), std::plus<>());
      if (std::ranges::min(left) < -0.5) continue;
      ++tries;
      Rehearsal rehearsal = rehearser.Try(layout, step, {.provisional = true});
      if (!rehearsal.works()) continue;
      layout.Take(std::move(rehearsal));
      surplus = std::move(left);
      if (is_enough(steps.emplace_back(std::move(step)))) return steps;
      break;
    }
  }
  return steps;
}

std::size_t CountMoves(const Layout& layout, const Refit& refit) {
  std::size_t moves = 0;
  for (const Id node : refit.removed) moves += layout.nodes()[node].pods.size();
  return moves;
}

std::vector<Id> ByGainForEffort(const Layout& layout) {
  std::vector<std::pair<double, Id>> ranked;
  for (Id node = 0; node < layout.nodes().size(); ++node) {
    const double price = layout.MachineOf(node).price;
    double weight = 0;
    for (const Id pod : layout.nodes()[node].pods)
      weight += layout.inventory().pods[pod].shape->weight;
    if (layout.MayDepart(node) && price > 0)
      ranked.emplace_back(weight > 0 ? weight / price : -price, node);
  }
  std::ranges::sort(ranked);
  std::vector<Id> nodes;
  nodes.reserve(ranked.size());
  for (const auto& each : ranked) nodes.push_back(each.second);
  return nodes;
}

}  // namespace placement::rightsize
