// The part of a Trial that adds nodes.

#include <algorithm>
#include <utility>

#include "cache/room/node_groups.hpp"
#include "src/core/engine/trial.hpp"

namespace placement {
namespace {

// The shortest run of groups that the last of `opened` repeat, or 0 if they show no pattern.
std::size_t PeriodOf(std::span<const std::size_t> opened) {
  constexpr std::size_t kSeen = 48;
  if (opened.size() < kSeen) return 0;
  const std::span last = opened.last(kSeen);
  for (std::size_t period = 1; period <= kSeen / 3; ++period) {
    if (std::ranges::equal(last.first(kSeen - period), last.subspan(period))) return period;
  }
  return 0;
}

}  // namespace

bool Trial::AddNodes(std::size_t shape, std::int64_t wanted, bool with_new_groups) {
  Shape& own = shapes_[shape];
  const Expanders& expanders = *eval_->pipeline.expanders;
  const detail::ClusterData& cluster = own.assigner->Finish();
  if (!own.offers)
    own.offers = OffersOf(eval_->plan(cluster_, shape), cluster, expanders, with_new_groups);
  const std::vector<std::int32_t> headrooms = detail::Headrooms(cluster);
  if (RepeatNodes(shape, wanted, headrooms)) return true;
  std::vector<Offer> offers = *own.offers;
  std::erase_if(offers, [&](const Offer& each) { return headrooms[each.group] == 0; });
  const auto option_of = [&](const Offer& offer, std::int64_t most_nodes) {
    return OptionOf(eval_->data.clusters[cluster_], offer, eval_->pods.In(cluster_)[shape], wanted,
                    most_nodes);
  };
  while (!offers.empty()) {
    std::vector<Option> options;
    options.reserve(offers.size());
    for (const Offer& each : offers) options.push_back(option_of(each, headrooms[each.group]));
    const std::size_t best = expanders.Choose(options);
    Offer offer = offers[best];
    // One node at a time where the next may be wanted elsewhere, or not at all.
    const bool balances = expanders.options().balance_similar;
    if (balances) offer.group = SmallestLike(offer, offers, cluster, expanders.options());
    const Option taken = offer.coupled || balances ? option_of(offer, 1) : options[best];

    auto after = std::make_unique<detail::ClusterData>(cluster);
    std::vector<Slot> added(static_cast<std::size_t>(taken.nodes));
    for (Slot& node : added)
      node = detail::AddUpcoming(*after, offer.group, eval_->fleet.interner());
    std::unique_ptr<NodeAssigner> next = Successor(shape, *after);
    if (!next->Take(added.front())) {
      std::erase_if(offers, [&](const Offer& each) { return each.group == offer.group; });
      continue;
    }
    for (const Slot node : added) new_nodes_[node] = offer.group;
    own.opened.insert(own.opened.end(), added.size(), offer.group);
    own.picks_at_opening.resize(own.opened.size(), own.picks().size());
    growth_ += taken;
    own.assigner = std::move(next);
    own.changed = std::move(after);
    return true;
  }
  return false;
}

// Where replicas bear on each other, nodes are added one at a time, and each costs a scan of the
// cluster. But the choices soon repeat, such as a node in each zone in turn. This adds many rounds
// of that pattern at once, and keeps them if every node is as full as those before.
bool Trial::RepeatNodes(std::size_t shape, std::int64_t wanted,
                        std::span<const std::int32_t> headrooms) {
  Shape& own = shapes_[shape];
  const std::size_t period = PeriodOf(own.opened);
  if (period == 0 || own.opened.size() < own.repeats_from) return false;
  const std::vector<std::size_t> round(own.opened.end() - static_cast<std::ptrdiff_t>(period),
                                       own.opened.end());
  const std::size_t earlier = own.picks().size();
  const std::size_t each = earlier - own.picks_at_opening[own.opened.size() - period];
  if (each < period) return false;
  // The last replicas are left to the expanders, which may give them smaller nodes.
  std::size_t rounds =
      std::min(own.opened.size() / period, static_cast<std::size_t>(wanted) / each / 2);
  for (const std::size_t group : round)
    rounds = std::min(rounds, static_cast<std::size_t>(headrooms[group]) / period);
  if (rounds < 2) return false;

  auto after = std::make_unique<detail::ClusterData>(own.assigner->Finish());
  std::map<Slot, std::size_t> added;
  for (std::size_t i = 0; i < rounds * period; ++i)
    added[detail::AddUpcoming(*after, round[i % period], eval_->fleet.interner())] =
        round[i % period];
  std::unique_ptr<NodeAssigner> next = Successor(shape, *after);
  std::map<Slot, std::size_t> unused = added;
  const bool fits = next->PlaceUpTo(earlier + rounds * each);
  for (const Pick& pick : std::span(next->picks()).subspan(earlier)) unused.erase(pick.node);
  if (!fits || !unused.empty()) {
    own.repeats_from = 2 * own.opened.size();
    return false;
  }

  const std::size_t first = own.opened.size() - period;
  for (std::size_t i = 0; i < rounds * period; ++i) {
    own.opened.push_back(round[i % period]);
    own.picks_at_opening.push_back(own.picks_at_opening[first + i] + each);
    const Offer& offer = *std::ranges::find(*own.offers, round[i % period],
                                            &Offer::group);  // NOLINT(*-optional-access)
    growth_ +=
        OptionOf(eval_->data.clusters[cluster_], offer, eval_->pods.In(cluster_)[shape], wanted, 1);
  }
  new_nodes_.merge(added);
  own.assigner = std::move(next);
  own.changed = std::move(after);
  return true;
}

}  // namespace placement
