#include "src/core/engine/remedies/scale_ups.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "cache/room/node_groups.hpp"

namespace placement {
namespace {

struct Use {
  std::set<Slot> opened;
  std::int32_t on_opened = 0;
  std::int32_t on_unordered = 0;
};

// The group whose upcoming node this is, unless its target covers the node.
std::optional<std::size_t> FindUnordered(std::span<const Cow<detail::GroupState>> groups,
                                         Slot node) {
  for (std::size_t group = 0; group < groups.size(); ++group) {
    if (groups[group]->upcoming.Find(node, groups[group]->ordered)) return group;
  }
  return std::nullopt;
}

}  // namespace

void ReportScaleUps(const Attempt& attempt, const Candidate& candidate, ClusterDecision& cluster) {
  const Evaluation& eval = attempt.eval;
  const detail::ClusterData& data = eval.data.clusters[candidate.slot];
  const auto& groups = data.groups.OrDefault();
  const Trial* trial = attempt.AddedTo(candidate) > 0 ? attempt.TrialOn(candidate.slot) : nullptr;
  // Of the nodes that earlier plans have asked for, those that these replicas use.
  std::map<Slot, std::optional<std::size_t>> unordered;
  const auto group_of_unordered = [&](Slot node) {
    const auto [entry, is_new] = unordered.try_emplace(node);
    if (is_new && data.block(BlockOf(node)).upcoming.Test(RowOf(node)))
      entry->second = FindUnordered(groups, node);
    return entry->second;
  };
  std::map<std::size_t, Use> uses;
  std::optional<double> cost = 0.0;
  const auto add_cost = [&](std::optional<double> each, std::int64_t count) {
    if (count > 0)
      cost =
          cost && each ? std::optional(*cost + *each * static_cast<double>(count)) : std::nullopt;
  };
  for (std::size_t shape = 0; shape < eval.pods.size(); ++shape) {
    std::int64_t elsewhere = std::int64_t{eval.pods.In(candidate.slot)[shape].count} *
                             (eval.is_set ? 1 : candidate.replicas);
    for (const Trial::Pick& pick : trial != nullptr
                                       ? trial->PicksFor(shape, attempt.AddedTo(candidate))
                                       : std::span<const Trial::Pick>()) {
      if (const std::optional<std::size_t> group = trial->GroupOfNew(pick.node)) {
        uses[*group].opened.insert(pick.node);
        ++uses[*group].on_opened;
        --elsewhere;
      } else if (const std::optional<std::size_t> planned = group_of_unordered(pick.node)) {
        ++uses[*planned].on_unordered;
      }
    }
    add_cost(detail::HourlyPriceOf(data, eval.pods.In(candidate.slot)[shape]), elsewhere);
  }
  for (const auto& [group, use] : uses) {
    const NodeGroupInfo& info = groups[group]->spec->object;
    const auto nodes = static_cast<std::int32_t>(use.opened.size());
    ScaleUp& plan = cluster.scale_up.emplace_back(
        ScaleUp{info.name, nodes, nodes > 0 ? use.on_opened : use.on_unordered,
                detail::PlannedSize(data, *groups[group]) + nodes});
    plan.machine_type = info.machine_type;
    if (info.hourly_price && nodes > 0) plan.hourly_price = *info.hourly_price * nodes;
    add_cost(info.hourly_price, nodes);
  }
  if (!eval.pods.empty()) cluster.hourly_cost = cost;
}

bool PreferCheapest(const Evaluation& eval, std::span<Candidate> candidates) {
  if (eval.pods.empty()) return true;
  std::map<double, std::vector<Candidate*>, std::greater<>> by_price;
  for (Candidate& each : candidates) {
    each.preference = 0;
    if (const auto price = eval.fleet.cluster(each.slot).HourlyPriceOf(eval.pods.In(each.slot)))
      by_price[*price].push_back(&each);
  }
  std::int32_t preference = 0;
  for (const auto& entry : by_price) {
    ++preference;
    for (Candidate* each : entry.second) each->preference = preference;
  }
  return preference > 0;
}

}  // namespace placement
