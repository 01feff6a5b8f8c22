// Room from node groups, for a request that present room does not hold. Clusters' caps are raised
// by what the expanders' best options would add until the repairer finds an answer, lowered again
// as far as that answer allows, and then each cluster's share is planned on a fork with the real
// filters.
#include "src/core/engine/remedies/growth.hpp"

#include <algorithm>

#include "cache/room/node_groups.hpp"
#include "placement/detail/tally.hpp"

namespace placement {

Growth::Growth(Attempt& attempt)
    : attempt_(attempt), job_(attempt.job()), whole_(job_.is_set ? 1 : job_.request.replicas) {}

bool Growth::CouldImprove() const {
  if (whole_ == 0 || !shares_out()) {
    return whole_ > 0 && std::ranges::any_of(attempt_.candidates(), [&](const Candidate& each) {
             return attempt_.HasGroups(each.slot) && std::int64_t{each.held} + each.cap < whole_;
           });
  }
  std::int16_t deepest = 0;
  for (const Candidate* each : attempt_.chosen()) {
    if (attempt_.AddedTo(*each) > 0) deepest = std::max(deepest, each->tier);
  }
  return std::ranges::any_of(attempt_.candidates(), [&](const Candidate& each) {
    return each.tier < deepest && attempt_.HasGroups(each.slot);
  });
}

bool Growth::RaiseCaps(std::span<Candidate> candidates) {
  for (Candidate& each : candidates) {
    const std::int32_t ceiling = std::clamp(whole_ - each.held, 0, attempt_.CeilingOf(each));
    each.cap = std::min(each.cap, ceiling);
    if (each.cap > 0 && attempt_.HasNodes(each.slot))
      each.cap = attempt_.StartTrial(each.slot).Fit(each.cap);
    members_.push_back({&each, each.cap, attempt_.HasGroups(each.slot) ? ceiling : each.cap});
  }
  const std::vector<Member> start = members_;
  for (const bool with_new_groups : {false, true}) {
    if (with_new_groups && !job_.pipeline.expanders->options().create_groups) break;
    with_new_groups_ = with_new_groups;
    members_ = start;
    if (shares_out() ? GrowShares() : GrowWholes()) return true;
    most_added_ = 0;
    for (Member& each : members_) {
      most_added_ += std::max(0, each.cluster->cap - each.present);
      Restore(each);
    }
  }
  return false;
}

void Growth::Explain(Failure& failure) const {
  Tally causes;
  for (const Member& member : members_) {
    if (!attempt_.HasGroups(member.cluster->slot)) continue;
    const detail::ClusterData& cluster = job_.data.clusters[member.cluster->slot];
    const std::vector<std::int32_t> headrooms = detail::Headrooms(cluster);
    const std::vector<Offer> offers =
        OffersOf(job_.plan(0), cluster, *job_.pipeline.expanders, true);
    for (std::size_t i = 0; i < headrooms.size(); ++i) {
      const detail::GroupState& group = *(*cluster.groups)[i];
      const NodeGroupInfo& info = group.spec->object;
      if (info.backing_off) {
        causes.Add("backing off", 1);
      } else if (!info.machine_type.empty() && !with_new_groups_) {
        causes.Add("not allowed to be created", 1);
      } else if (headrooms[i] > 0 && std::ranges::count(offers, i, &Offer::group) == 0) {
        causes.Add("whose nodes do not fit the pod", 1);
      } else {
        const bool limited = headrooms[i] < info.max_size - detail::PlannedSize(cluster, group);
        causes.Add(limited ? "up to a cluster limit" : "up to maxSize", 1);
      }
    }
  }
  failure.message += "; node groups cannot add enough";
  if (most_added_ > 0 && failure.shortfall > most_added_) {
    failure.shortfall -= most_added_;
    failure.message += ", at most " + std::to_string(most_added_);
  }
  failure.message += ": " + causes.Describe(5);
}

bool Growth::shares_out() const {
  return !job_.is_set && job_.request.placement.division != Division::kDuplicated;
}

void Growth::Restore(Member& member) {
  member.cluster->cap = member.present;
  if (std::exchange(member.planned, false)) attempt_.RestartTrial(member.cluster->slot);
}

// Returns whether all of the cluster's cap fits. If not, it is never offered as much again.
bool Growth::Plan(Member& member) {
  member.planned = true;
  const std::int32_t fitted =
      attempt_.RestartTrial(member.cluster->slot).Grow(member.cluster->cap, with_new_groups_);
  if (fitted == member.cluster->cap) return true;
  member.most = std::max(fitted, member.present);
  return false;
}

// Each cluster takes all or nothing, so each one's whole plan is an option.
bool Growth::GrowWholes() {
  std::vector<Member*> able;
  std::vector<Option> options;
  for (Member& each : members_) {
    if (each.present + each.cluster->held >= whole_ || each.most + each.cluster->held < whole_)
      continue;
    each.cluster->cap = each.most;
    if (Plan(each) && attempt_.TrialOn(each.cluster->slot)->growth().nodes > 0) {
      able.push_back(&each);
      options.push_back(attempt_.TrialOn(each.cluster->slot)->growth());
    }
    each.cluster->cap = each.present;
  }
  const std::size_t without = attempt_.HasAnswer() ? attempt_.chosen().size() : 0;
  std::size_t reached = without;
  while (!able.empty()) {
    const auto best = static_cast<std::ptrdiff_t>(job_.pipeline.expanders->Choose(options));
    Member& member = **(able.begin() + best);
    able.erase(able.begin() + best);
    options.erase(options.begin() + best);
    member.cluster->cap = member.most;
    const std::size_t now = attempt_.HasAnswer() ? attempt_.chosen().size() : 0;
    // Once there is an answer, a cluster grows only to be in it as well as the others.
    if (reached > 0 && now <= reached) member.cluster->cap = member.present;
    reached = std::max(reached, now);
  }
  return reached > without;
}

bool Growth::GrowShares() {
  for (Member& each : members_) {
    if (each.most == each.present) continue;
    each.offers = OffersOf(job_.plan(0), job_.data.clusters[each.cluster->slot],
                           *job_.pipeline.expanders, with_new_groups_);
  }
  // Each round that fails lowers some cluster's `most` to what it really takes.
  while (true) {
    std::vector<Member*> raised;
    if (!RaiseTierByTier(raised)) return false;
    for (std::size_t i = raised.size(); i-- > 0;) LowerWhileItHolds(*raised[i]);
    bool all_fit = true;
    for (Member& each : members_) {
      if (each.cluster->cap > each.present && !Plan(each)) all_fit = false;
    }
    if (all_fit) return true;
  }
}

// A tier's node groups come before the next tier's present room.
bool Growth::RaiseTierByTier(std::vector<Member*>& raised) {
  std::int16_t deepest = 0;
  for (Member& each : members_) {
    Restore(each);
    each.cluster->cap = 0;
    if (!each.offers.empty())
      each.headrooms = detail::Headrooms(job_.data.clusters[each.cluster->slot]);
    deepest = std::max(deepest, each.cluster->tier);
  }
  for (std::int16_t tier = 0; tier <= deepest; ++tier) {
    for (const Member& each : members_) {
      if (each.cluster->tier == tier) each.cluster->cap = each.present;
    }
    while (true) {
      if (attempt_.HasAnswer()) return true;
      Member* next = RaiseBest(tier);
      if (next == nullptr) break;
      std::erase(raised, next);
      raised.push_back(next);
    }
  }
  return false;
}

Growth::Member* Growth::RaiseBest(std::int16_t tier) {
  std::int64_t missing = whole_;
  for (const Member& each : members_)
    missing -= std::int64_t{each.cluster->held} + each.cluster->cap;
  const auto option_of = [&](const Member& member, const Offer& offer, std::int64_t wanted) {
    return OptionOf(job_.data.clusters[member.cluster->slot], offer, job_.replicas.front(),
                    std::min<std::int64_t>(wanted, member.most - member.cluster->cap),
                    member.headrooms[offer.group]);
  };
  std::vector<Option> options;
  std::vector<std::pair<Member*, const Offer*>> sources;
  for (Member& each : members_) {
    if (each.cluster->tier > tier || each.cluster->cap >= each.most) continue;
    for (const Offer& offer : each.offers) {
      if (each.headrooms[offer.group] == 0) continue;
      options.push_back(option_of(each, offer, std::max<std::int64_t>(missing, 1)));
      sources.emplace_back(&each, &offer);
    }
  }
  if (options.empty()) return nullptr;
  const auto [member, offer] = sources[job_.pipeline.expanders->Choose(options)];
  // Where a rule is unmet rather than the total, how much is needed shows only afterwards.
  const Option taken = option_of(*member, *offer, missing > 0 ? missing : whole_);
  member->cluster->cap += static_cast<std::int32_t>(taken.replicas);
  const std::int64_t filled = missing > 0 ? taken.replicas / offer->per_node : taken.nodes;
  member->headrooms[offer->group] -= static_cast<std::int32_t>(filled);
  return member;
}

void Growth::LowerWhileItHolds(Member& member) {
  // Growth is not saved by pushing replicas into a later tier.
  const auto is_later = [&](const Candidate& each) { return each.tier > member.cluster->tier; };
  const auto overflow = [&] {
    std::int64_t replicas = 0;
    for (const Candidate* each : attempt_.chosen())
      replicas += is_later(*each) ? each->replicas : 0;
    return replicas;
  };
  const std::int64_t allowed =
      std::ranges::any_of(attempt_.candidates(), is_later) && attempt_.HasAnswer() ? overflow() : 0;
  std::int32_t& cap = member.cluster->cap;
  std::int32_t enough = cap;
  std::int32_t too_few = member.present - 1;
  // Most caps are tight already, which the first probe shows.
  for (cap = enough - 1; enough - too_few > 1; cap = too_few + (enough - too_few) / 2) {
    (attempt_.HasAnswer() && overflow() <= allowed ? enough : too_few) = cap;
  }
  cap = enough;
}

}  // namespace placement
