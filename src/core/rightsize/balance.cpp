#include "src/core/rightsize/balance.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "cache/room/node_groups.hpp"
#include "src/core/rightsize/covering.hpp"

namespace placement::rightsize {
namespace {

using Lines = Balance::Lines;

void AddLines(const Lines& more, double times, Lines& sums) {
  for (std::size_t i = 0; i < more.size(); ++i) sums[i] += times * more[i];
}

// A node that may stay or go.
struct Choice {
  Id node = 0;
  double price = 0;
  Lines supply;
};

// Sorts nodes of one price and nearly one supply together, so that a large cluster gives a small
// problem. Each doubling of an amount has some steps, and as few as it takes.
std::vector<std::vector<const Choice*>> SortIntoKinds(std::span<const Choice> choices) {
  constexpr std::size_t kMostKinds = 120;
  std::map<std::vector<double>, std::vector<const Choice*>> kinds;
  for (int steps = 32; steps > 0 && (kinds.empty() || kinds.size() > kMostKinds); steps /= 2) {
    kinds.clear();
    for (const Choice& each : choices) {
      std::vector<double> key = {each.price};
      for (const double amount : each.supply) {
        int exponent = 0;
        const double mantissa = std::frexp(amount, &exponent);
        key.push_back(amount <= 0 ? -1
                                  : (exponent + 64) * 2 * steps + std::floor(mantissa * 2 * steps));
      }
      kinds[std::move(key)].push_back(&each);
    }
  }
  std::vector<std::vector<const Choice*>> all;
  all.reserve(kinds.size());
  for (auto& entry : kinds) all.push_back(std::move(entry.second));
  return all;
}

}  // namespace

Balance::Balance(const Layout& layout) : layout_(layout), inventory_(layout.inventory()) {
  ChooseSets();
  for (std::size_t set = 0; set < sets_.size(); ++set) {
    for (std::size_t resource = 0; resource < inventory_.resources.size(); ++resource)
      lines_.push_back({set, resource});
  }
  needs_.resize(lines_.size());
  for (Id pod = 0; pod < inventory_.pods.size(); ++pod) AddNeedsOf(pod, 1, needs_);
  needs_.push_back(static_cast<double>(inventory_.most_apart));
  for (const Minimum& each : inventory_.minimums) needs_.push_back(static_cast<double>(each.nodes));

  surplus_.resize(needs_.size());
  AddLines(needs_, -1, surplus_);
  for (Id node = 0; node < layout.nodes().size(); ++node) {
    of_nodes_.push_back(SupplyOf(layout.MachineOf(node), layout.nodes()[node].pods));
    if (!layout.nodes()[node].departed) AddLines(of_nodes_.back(), 1, surplus_);
  }
  for (const Machine& offer : std::span(inventory_.machines).subspan(inventory_.node_count))
    of_offers_.push_back(SupplyOf(offer, {}));
}

// The reaches of the heaviest pods get lines of their own.
void Balance::ChooseSets() {
  constexpr std::size_t kMostSets = 10;
  const std::vector<detail::NodeSet>& reaches = inventory_.reaches;
  if (reaches.empty()) return;
  detail::NodeSet all(reaches.front().size());
  for (const detail::NodeSet& reach : reaches)
    std::ranges::transform(all, reach, all.begin(), std::bit_or<>());
  sets_ = {all};
  std::vector<double> weights(reaches.size());
  for (const MovablePod& pod : inventory_.pods) weights[pod.shape->reach] += pod.shape->weight;
  std::vector<Id> order(reaches.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater<>(), [&](Id reach) { return weights[reach]; });
  for (const Id reach : order) {
    if (sets_.size() < kMostSets && reaches[reach] != all) sets_.push_back(reaches[reach]);
  }
  const auto is_within = [](const RowMask& part, const RowMask& whole) {
    return (part & ~whole).empty();
  };
  for (const detail::NodeSet& reach : reaches) {
    std::vector<bool>& own = within_.emplace_back();
    for (const detail::NodeSet& set : sets_)
      own.push_back(std::ranges::equal(reach, set, is_within));
  }
}

void Balance::AddNeedsOf(Id pod, double times, Lines& lines) const {
  const Shape& shape = *inventory_.pods[pod].shape;
  for (std::size_t i = 0; i < lines_.size(); ++i) {
    if (within_[shape.reach][lines_[i].set]) lines[i] += times * shape.amounts[lines_[i].resource];
  }
}

// A node holds the pods that it has, even those that it would not take now.
Lines Balance::SupplyOf(const Machine& machine, std::span<const Id> pods) const {
  Lines supply(needs_.size());
  for (const Id pod : pods) AddNeedsOf(pod, 1, supply);
  for (std::size_t i = 0; i < lines_.size(); ++i) {
    if (Inventory::Has(sets_[lines_[i].set], machine))
      supply[i] = std::max(supply[i], machine.room[lines_[i].resource]);
  }
  supply[lines_.size()] = 1;
  for (const Id minimum : machine.minimums) supply[lines_.size() + 1 + minimum] = 1;
  return supply;
}

// The scheduler prefers nodes whose cpu and memory are evenly used. So one that is lopsided mostly
// stays so, and never gets to use all of what it has more of.
Lines Balance::UsableSupplyOf(Id node) const {
  constexpr double kLasting = 0.7;
  const Machine& machine = layout_.MachineOf(node);
  Lines supply = of_nodes_[node];
  if (machine.size[kCores] <= 0 || machine.size[kBytes] <= 0) return supply;
  const auto share_used = [&](std::size_t resource) {
    double used = machine.size[resource] - machine.room[resource];
    for (const Id pod : layout_.nodes()[node].pods)
      used += inventory_.pods[pod].shape->amounts[resource];
    return used / machine.size[resource];
  };
  const double gap = share_used(kCores) - share_used(kBytes);
  const std::size_t spare = gap > 0 ? kBytes : kCores;
  if (!sets_.empty() && Inventory::Has(sets_.front(), machine))
    supply[spare] = std::max(supply[spare] - kLasting * std::abs(gap) * machine.size[spare], 0.0);
  return supply;
}

Lines Balance::ChangeOf(const Refit& refit) const {
  Lines change(needs_.size());
  for (const Id node : refit.removed) AddLines(of_nodes_[node], -1, change);
  for (const Id offer : refit.added) AddLines(of_offers_[offer - inventory_.node_count], 1, change);
  return change;
}

bool Balance::Allows(const Refit& refit) const {
  return std::ranges::equal(ChangeOf(refit), surplus_,
                            [](double change, double surplus) { return surplus + change > -0.5; });
}

Lines Balance::NeedsWithSlack(double share) const {
  Lines needs = needs_;
  if (!lines_.empty()) {
    for (const std::size_t resource : {kCores, kBytes}) needs[resource] *= 1 + share;
  }
  return needs;
}

// Each node is taken to supply as much as the best of its kind, and a group to offer its maximum.
double Balance::LowerBound() const {
  Covering problem{needs_};
  double fixed = 0;
  std::vector<Choice> choices;
  for (Id node = 0; node < layout_.nodes().size(); ++node) {
    if (layout_.MayDepart(node)) {
      choices.push_back({node, layout_.MachineOf(node).price, of_nodes_[node]});
    } else if (!layout_.nodes()[node].departed) {
      AddLines(of_nodes_[node], -1, problem.needs);
      fixed += layout_.MachineOf(node).price;
    }
  }
  for (const auto& kind : SortIntoKinds(choices)) {
    Covering::Item& item = problem.items.emplace_back(
        Covering::Item{kind.front()->price, std::ssize(kind), kind.front()->supply});
    for (const Choice* each : kind) {
      std::ranges::transform(item.supply, each->supply, item.supply.begin(),
                             [](double a, double b) { return std::max(a, b); });
    }
  }
  for (std::size_t i = 0; i < of_offers_.size(); ++i) {
    const Machine& offer = inventory_.machines[inventory_.node_count + i];
    problem.items.push_back(
        {offer.price, inventory_.GroupOf(offer).object.max_size, of_offers_[i]});
  }
  const double bound = fixed + SolveCovering(problem, 200'000).lower_bound;
  return std::min(inventory_.terms.priced ? bound : std::ceil(bound - 1e-6), layout_.cost());
}

Balance::Limits Balance::FullLimits() const {
  Limits limits{std::vector<bool>(layout_.nodes().size())};
  const std::vector<std::int32_t> headrooms =
      Headrooms(layout_.cluster(), detail::Orderer::kPerson);
  for (const Machine& offer : std::span(inventory_.machines).subspan(inventory_.node_count))
    limits.to_add.push_back(offer.suits_pending ? 0 : headrooms[offer.group.value_or(0)]);
  return limits;
}

std::optional<Refit> Balance::Cheapest(const Lines& needs, const Limits& limits) const {
  // Keeping a node spares its pods an eviction, which is worth this share of its price.
  constexpr double kWorthOfKeeping = 0.04;
  Covering problem{needs};
  std::vector<Choice> choices;
  for (Id node = 0; node < layout_.nodes().size(); ++node) {
    if (layout_.nodes()[node].departed) continue;
    const double price = layout_.MachineOf(node).price;
    if (layout_.MayDepart(node) && !limits.kept[node] && price > 0) {
      choices.push_back({node, price, UsableSupplyOf(node)});
    } else {
      AddLines(UsableSupplyOf(node), -1, problem.needs);
    }
  }
  auto kinds = SortIntoKinds(choices);
  for (const auto& kind : kinds) {
    Covering::Item& item = problem.items.emplace_back(Covering::Item{
        kind.front()->price * (1 - kWorthOfKeeping), std::ssize(kind), Lines(needs.size())});
    for (const Choice* each : kind)
      AddLines(each->supply, 1 / static_cast<double>(kind.size()), item.supply);
  }
  for (std::size_t i = 0; i < of_offers_.size(); ++i) {
    problem.items.push_back(
        {inventory_.machines[inventory_.node_count + i].price, limits.to_add[i], of_offers_[i]});
  }
  Lines most(needs.size());
  for (const Covering::Item& item : problem.items)
    AddLines(item.supply, static_cast<double>(item.most), most);
  std::ranges::transform(problem.needs, most, problem.needs.begin(),
                         [](double need, double supply) { return std::min(need, supply); });

  const auto counts = SolveCovering(problem, 2'000 * std::ssize(choices)).counts;
  if (!counts) return std::nullopt;
  Refit refit;
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    // The fullest stay.
    std::vector<std::pair<double, Id>> by_use;
    for (const Choice* each : kinds[i]) by_use.emplace_back(-layout_.UseOf(each->node), each->node);
    std::ranges::sort(by_use);
    for (const auto& each : std::span(by_use).subspan(static_cast<std::size_t>((*counts)[i])))
      refit.removed.push_back(each.second);
  }
  std::ranges::sort(refit.removed);
  for (Id i = 0; i < of_offers_.size(); ++i) {
    refit.added.insert(refit.added.end(), static_cast<std::size_t>((*counts)[kinds.size() + i]),
                       inventory_.node_count + i);
  }
  return refit;
}

}  // namespace placement::rightsize
