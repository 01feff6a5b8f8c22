// A step drains one node, and costs as many moves as the node has pods. Each of several ways of
// searching gives steps that can be taken together, and the budget is then a knapsack over the
// steps of all clusters. What is left of it buys whole clusters their best layouts.

#include "src/core/rightsize/move_budget.hpp"

#include <algorithm>

#include "src/core/rightsize/search.hpp"

namespace placement::rightsize {
namespace {

struct Step {
  std::size_t site = 0;
  Refit refit;
  std::int64_t moves = 0;
  double saving = 0;
};

enum class Way : std::uint8_t { kMostForEachMove, kMostInAll, kManyAtOnce, kEveryRefit, kNone };

std::vector<Refit> ListSteps(const Site& site, Way way, std::int64_t most_moves) {
  const Layout& origin = site.origin;
  Rehearser rehearser = site.NewRehearser();
  if (way == Way::kNone) return {};
  if (way == Way::kEveryRefit) {
    const std::optional<Layout> best = TryEveryRefit(origin, rehearser, most_moves);
    return best ? std::vector{best->RefitFrom(origin)} : std::vector<Refit>();
  }
  if (way == Way::kManyAtOnce) {
    std::vector<Refit> steps;
    const std::optional<Layout> thinned = Rearrange(origin, rehearser, origin.cost(), false);
    for (const Id node : thinned ? thinned->RefitFrom(origin).removed : std::vector<Id>())
      steps.push_back({{node}});
    return steps;
  }
  const auto pods_on = [&](Id node) { return std::ssize(origin.nodes()[node].pods); };
  std::vector<Id> nodes = ByGainForEffort(origin);
  std::erase_if(nodes, [&](Id node) { return pods_on(node) > most_moves; });
  std::ranges::stable_sort(nodes, {}, [&](Id node) {
    const double price = origin.MachineOf(node).price;
    return std::pair(way == Way::kMostInAll ? -price : 0,
                     static_cast<double>(pods_on(node)) / price);
  });
  Layout layout = origin;
  std::int64_t moves = 0;
  return DrainInTurn(layout, rehearser, nodes, [&](const Refit& step) {
    return (moves += pods_on(step.removed.front())) > 3 * most_moves;
  });
}

// Exactly, unless the table for that would be too large.
std::vector<const Step*> FillKnapsack(std::vector<Step>& steps, std::int64_t most_moves) {
  constexpr std::int64_t kMostCells = 50'000'000;
  std::ranges::stable_sort(
      steps, {}, [](const Step& each) { return static_cast<double>(each.moves) / each.saving; });
  std::vector<const Step*> chosen;
  if (std::ssize(steps) * most_moves > kMostCells) {
    for (const Step& each : steps) {
      if (each.moves > most_moves) continue;
      chosen.push_back(&each);
      most_moves -= each.moves;
    }
    return chosen;
  }
  const auto width = static_cast<std::size_t>(most_moves) + 1;
  std::vector<double> best(width);
  std::vector<bool> taken(steps.size() * width);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const auto moves = static_cast<std::size_t>(steps[i].moves);
    for (std::size_t budget = width; budget-- > moves;) {
      const double with = best[budget - moves] + steps[i].saving;
      if (with <= best[budget] + kCostTolerance) continue;
      best[budget] = with;
      taken[i * width + budget] = true;
    }
  }
  for (std::size_t i = steps.size(), budget = width - 1; i-- > 0;) {
    if (!taken[i * width + budget]) continue;
    chosen.push_back(&steps[i]);
    budget -= static_cast<std::size_t>(steps[i].moves);
  }
  std::ranges::reverse(chosen);
  return chosen;
}

// Some of the steps that can be taken together nearly always can be too. If not, the last go.
Layout TakeSteps(const Site& site, std::span<const Step* const> steps) {
  Rehearser rehearser = site.NewRehearser();
  for (; !steps.empty(); steps = steps.first(steps.size() * 7 / 8)) {
    Refit all;
    for (const Step* step : steps) {
      std::ranges::copy(step->refit.removed, std::back_inserter(all.removed));
      std::ranges::copy(step->refit.added, std::back_inserter(all.added));
    }
    std::ranges::sort(all.removed);
    std::ranges::sort(all.added);
    if (std::optional<Layout> after = rehearser.Apply(site.origin, std::move(all)))
      return *std::move(after);
  }
  return site.origin;
}

Layouts SpendInOneWay(const Sites& sites, const Layouts& best, Way way, std::int64_t most_moves) {
  std::vector<std::vector<Refit>> by_site(best.size());
  sites.ForEach([&](std::size_t i) {
    if (best[i].cost() < sites.all[i]->origin.cost())
      by_site[i] = ListSteps(*sites.all[i], way, most_moves);
  });
  std::vector<Step> steps;
  for (std::size_t i = 0; i < best.size(); ++i) {
    const Layout& origin = sites.all[i]->origin;
    for (const Refit& refit : by_site[i]) {
      steps.push_back({i, refit, static_cast<std::int64_t>(CountMoves(origin, refit)),
                       origin.cost() - origin.CostAfter(refit)});
    }
  }
  std::vector<std::vector<const Step*>> chosen(best.size());
  for (const Step* step : FillKnapsack(steps, most_moves)) chosen[step->site].push_back(step);
  Layouts layouts = best;
  sites.ForEach([&](std::size_t i) { layouts[i] = TakeSteps(*sites.all[i], chosen[i]); });

  steps.clear();
  for (std::size_t i = 0; i < best.size(); ++i) {
    const double saving = layouts[i].cost() - best[i].cost();
    const std::int64_t more = std::ssize(best[i].moved()) - std::ssize(layouts[i].moved());
    if (saving > kCostTolerance) steps.push_back({i, {}, std::max<std::int64_t>(more, 0), saving});
  }
  for (const Step* step : FillKnapsack(steps, most_moves - MovesOf(layouts)))
    layouts[step->site] = best[step->site];
  return layouts;
}

}  // namespace

Layouts SpendMoves(const Sites& sites, const Layouts& best, std::int64_t most_moves) {
  if (MovesOf(best) <= most_moves) return best;
  std::optional<Layouts> chosen;
  for (const Way way :
       {Way::kMostForEachMove, Way::kMostInAll, Way::kManyAtOnce, Way::kEveryRefit, Way::kNone}) {
    Layouts layouts = SpendInOneWay(sites, best, way, most_moves);
    if (!chosen || CostOf(layouts) < CostOf(*chosen) - kCostTolerance) chosen = std::move(layouts);
  }
  return *std::move(chosen);
}

}  // namespace placement::rightsize
