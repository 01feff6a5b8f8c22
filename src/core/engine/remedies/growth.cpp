// Room from node groups, for a request that present room does not hold. Clusters' caps are raised
// by what the expanders' best options would add until the repairer finds an answer, lowered again
// as far as that answer allows, and then each cluster's share is planned on a fork with the real
// filters.
#include "src/core/engine/remedies/growth.hpp"

#include <algorithm>

#include "cache/room/node_groups.hpp"
#include "placement/detail/tally.hpp"

namespace placement {

namespace {

// Why a new node of the group would refuse the pod, or nothing if it would take it.
std::optional<std::string> RefusalOfNewNode(const PodPlan& plan, detail::ClusterData cluster,
                                            std::size_t group) {
  const Slot node = detail::AddUpcoming(cluster, group, plan.cycle.fleet.interner());
  return NodeFilters(plan, detail::Access::View(cluster), PodPlan::Depth::kPlugins).RefusalOf(node);
}

// What keeps each of the cluster's groups from adding more than `trial` has, after Trial::Grow. If
// the trial is stuck, a new node is shown the replica that failed.
std::vector<std::string> LimitsOfGroups(const Evaluation& eval, Slot slot, Trial& trial) {
  const detail::ClusterData& cluster = eval.data.clusters[slot];
  const std::vector<std::int32_t> headrooms = detail::Headrooms(cluster);
  using Stop = std::pair<std::size_t, const detail::ClusterData&>;
  const auto [shape, grown] = trial.stuck() != nullptr ? trial.Finish() : Stop(0, cluster);
  std::vector<std::string> limits;
  for (std::size_t i = 0; i < headrooms.size(); ++i) {
    const detail::GroupState& group = *(*cluster.groups)[i];
    const NodeGroupInfo& info = group.spec->object;
    if (info.backing_off) {
      limits.emplace_back("backing off");
    } else if (info.by_hand) {
      limits.emplace_back("with no known autoscaler");
    } else if (!info.machine_type.empty() && !eval.pipeline.expanders->options().create_groups) {
      limits.emplace_back("not allowed to be created");
    } else if (const auto refusal = RefusalOfNewNode(eval.plan(slot, shape), grown, i)) {
      limits.push_back("whose nodes do not fit the pod (" + *refusal + ")");
    } else {
      const bool limited = headrooms[i] < info.max_size - detail::PlannedSize(cluster, group);
      limits.emplace_back(limited ? "up to a cluster limit" : "up to maxSize");
    }
  }
  return limits;
}

// Grows the cluster on a trial of its own, as far as the request could use.
std::pair<std::int32_t, Trial> GrowAlone(const Attempt& attempt, const Candidate& cluster) {
  const std::int32_t wanted = attempt.WantedIn(cluster);
  Trial trial = attempt.NewTrial(cluster.slot);
  const std::int32_t fitted =
      wanted > 0 ? trial.Grow(wanted, attempt.eval.pipeline.expanders->options().create_groups) : 0;
  return {fitted, std::move(trial)};
}

}  // namespace

Growth::Growth(Attempt& attempt) : attempt_(attempt), eval_(attempt.eval), whole_(eval_.units()) {}

bool Growth::CouldImprove() const {
  if (whole_ == 0 || !shares_out()) {
    return whole_ > 0 && std::ranges::any_of(attempt_.candidates, [&](const Candidate& each) {
             return attempt_.HasGroups(each.slot) && std::int64_t{each.held} + each.cap < whole_;
           });
  }
  std::int16_t deepest = 0;
  for (const Candidate* each : attempt_.chosen.clusters) {
    if (attempt_.AddedTo(*each) > 0) deepest = std::max(deepest, each->tier);
  }
  return std::ranges::any_of(attempt_.candidates, [&](const Candidate& each) {
    return each.tier < deepest && attempt_.HasGroups(each.slot);
  });
}

bool Growth::RaiseCaps() {
  for (Candidate& each : attempt_.candidates) {
    const std::int32_t ceiling = attempt_.WantedIn(each);
    each.cap = std::min(each.cap, ceiling);
    if (each.cap > 0 && attempt_.HasNodes(each.slot))
      each.cap = attempt_.StartTrial(each.slot).Fit(each.cap);
    growables_.push_back({&each, each.cap, attempt_.HasGroups(each.slot) ? ceiling : each.cap});
  }
  const std::vector<Growable> start = growables_;
  for (const bool with_new_groups : {false, true}) {
    if (with_new_groups && !eval_.pipeline.expanders->options().create_groups) break;
    with_new_groups_ = with_new_groups;
    growables_ = start;
    if (shares_out() ? GrowShares() : GrowWholes()) return true;
    most_added_ = 0;
    for (Growable& each : growables_) {
      most_added_ += std::max(0, each.cluster->cap - each.present);
      Restore(each);
    }
  }
  return false;
}

void Growth::Explain(Failure& failure) const {
  Tally causes;
  for (const Growable& growable : growables_) {
    if (!attempt_.HasGroups(growable.cluster->slot)) continue;
    Trial trial = GrowAlone(attempt_, *growable.cluster).second;
    for (const std::string& limit : LimitsOfGroups(eval_, growable.cluster->slot, trial))
      causes.Add(limit, 1);
  }
  failure.message += "; node groups cannot add enough";
  if (most_added_ > 0 && failure.shortfall > most_added_) {
    failure.shortfall -= most_added_;
    failure.message += ", at most " + std::to_string(most_added_);
  }
  failure.message += ": " + causes.Describe(5);
}

bool Growth::shares_out() const {
  return !eval_.is_set && eval_.request.placement.division != Division::kDuplicated;
}

void Growth::Restore(Growable& growable) {
  growable.cluster->cap = growable.present;
  if (std::exchange(growable.planned, false)) attempt_.StartTrial(growable.cluster->slot).Restart();
}

// Returns whether all of the cluster's cap fits. If not, it is never offered as much again.
bool Growth::Plan(Growable& growable) {
  growable.planned = true;
  const std::int32_t fitted = attempt_.StartTrial(growable.cluster->slot)
                                  .Restart()
                                  .Grow(growable.cluster->cap, with_new_groups_);
  if (fitted == growable.cluster->cap) return true;
  growable.most = std::max(fitted, growable.present);
  return false;
}

// Each cluster takes all or nothing, so each one's whole plan is an option.
bool Growth::GrowWholes() {
  std::vector<Growable*> able;
  std::vector<Option> options;
  for (Growable& each : growables_) {
    if (each.present + each.cluster->held >= whole_ || each.most + each.cluster->held < whole_)
      continue;
    each.cluster->cap = each.most;
    if (Plan(each) && attempt_.TrialOn(each.cluster->slot)->growth().nodes > 0) {
      able.push_back(&each);
      options.push_back(attempt_.TrialOn(each.cluster->slot)->growth());
    }
    each.cluster->cap = each.present;
  }
  const std::size_t without = attempt_.TryRepair() ? attempt_.chosen.clusters.size() : 0;
  std::size_t reached = without;
  while (!able.empty()) {
    const auto best = static_cast<std::ptrdiff_t>(eval_.pipeline.expanders->Choose(options));
    Growable& growable = **(able.begin() + best);
    able.erase(able.begin() + best);
    options.erase(options.begin() + best);
    growable.cluster->cap = growable.most;
    const std::size_t now = attempt_.TryRepair() ? attempt_.chosen.clusters.size() : 0;
    // Once there is an answer, a cluster grows only to be in it as well as the others.
    if (reached > 0 && now <= reached) growable.cluster->cap = growable.present;
    reached = std::max(reached, now);
  }
  return reached > without;
}

bool Growth::GrowShares() {
  for (Growable& each : growables_) {
    if (each.most == each.present) continue;
    each.offers =
        OffersOf(eval_.plan(each.cluster->slot, 0), eval_.data.clusters[each.cluster->slot],
                 *eval_.pipeline.expanders, with_new_groups_);
  }
  return SearchForRoom(attempt_, *this);
}

void Growth::Reset() {
  for (Growable& each : growables_) {
    Restore(each);
    if (!each.offers.empty())
      each.headrooms = detail::Headrooms(eval_.data.clusters[each.cluster->slot]);
  }
}

bool Growth::Plan() {
  bool all_fit = true;
  for (Growable& each : growables_) {
    if (each.cluster->cap > each.present && !Plan(each)) all_fit = false;
  }
  return all_fit;
}

bool Growth::Raise(std::int16_t tier, std::vector<Step>& steps) {
  std::int64_t missing = whole_;
  for (const Growable& each : growables_)
    missing -= std::int64_t{each.cluster->held} + each.cluster->cap;
  const auto option_of = [&](const Growable& growable, const Offer& offer, std::int64_t wanted) {
    return OptionOf(eval_.data.clusters[growable.cluster->slot], offer,
                    eval_.pods.In(growable.cluster->slot).front(),
                    std::min<std::int64_t>(wanted, growable.most - growable.cluster->cap),
                    growable.headrooms[offer.group]);
  };
  std::vector<Option> options;
  std::vector<std::pair<Growable*, const Offer*>> sources;
  for (Growable& each : growables_) {
    if (each.cluster->tier > tier || each.cluster->cap >= each.most) continue;
    for (const Offer& offer : each.offers) {
      if (each.headrooms[offer.group] == 0) continue;
      options.push_back(option_of(each, offer, std::max<std::int64_t>(missing, 1)));
      sources.emplace_back(&each, &offer);
    }
  }
  if (options.empty()) return false;
  const auto [growable, offer] = sources[eval_.pipeline.expanders->Choose(options)];
  // Where a rule is unmet rather than the total, how much is needed shows only afterwards.
  const Option taken = option_of(*growable, *offer, missing > 0 ? missing : whole_);
  growable->cluster->cap += static_cast<std::int32_t>(taken.replicas);
  const std::int64_t filled = missing > 0 ? taken.replicas / offer->per_node : taken.nodes;
  growable->headrooms[offer->group] -= static_cast<std::int32_t>(filled);
  // A cluster's steps count as one, so that taking them back is one bisection.
  Candidate* const raised = growable->cluster;
  std::erase_if(steps, [&](const Step& each) { return each.cluster == raised; });
  steps.push_back({raised, raised->cap - growable->present});
  return true;
}

GrowthExplanation ExplainGrowth(const Attempt& attempt, const Candidate& cluster) {
  const Evaluation& eval = attempt.eval;
  const std::int32_t wanted = attempt.WantedIn(cluster);
  auto [fitted, trial] = GrowAlone(attempt, cluster);
  GrowthExplanation out{fitted};
  const std::vector<std::string> limits = LimitsOfGroups(eval, cluster.slot, trial);
  for (std::size_t i = 0; i < limits.size(); ++i) {
    GrowthExplanation::Group& group = out.node_groups.emplace_back();
    group.name = (*eval.data.clusters[cluster.slot].groups)[i]->spec->object.name;
    for (std::size_t shape = 0; wanted > 0 && shape < eval.pods.size(); ++shape)
      group.nodes += static_cast<std::int32_t>(std::ranges::count(trial.opened(shape), i));
    if (out.available < wanted || !limits[i].starts_with("up to")) group.limited_by = limits[i];
  }
  return out;
}

}  // namespace placement
