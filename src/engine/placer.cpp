#include "src/engine/placer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "cache/fleet_data.hpp"
#include "src/engine/cycle.hpp"

namespace placement {
namespace {

using detail::Access;

Decision DecideAndTake(const Placer& placer, Fork& fork, const Request& given,
                       const Decision* earlier) {
  Outcome outcome = RunCycle(
      placer.pipeline, Access::Peek(fork), given,
      {placer.options, WorkSplitter(&placer.parallelizer), /*list_additions=*/true, earlier});
  if (outcome.decision.scheduled()) {
    detail::TakeRoom(Access::Data(fork), outcome.RequestFor(given), std::move(outcome.additions),
                     outcome.decision.clusters, placer.for_cache);
  }
  return std::move(outcome.decision);
}

// Why the unit cannot stand, if it cannot. `after` has the members that were placed.
std::optional<Failure> JudgeGang(const Snapshot& after, std::span<const Request> requests,
                                 const Unit& unit, std::span<const Decision> decisions) {
  const Request& first = requests[unit.members.front()];
  std::int64_t placed = 0;
  std::string cause;
  for (const std::size_t i : unit.members) {
    for (const ClusterDecision& cluster : decisions[i].clusters) placed += cluster.replicas;
    if (const std::optional<Failure>& failure = decisions[i].failure; failure && cause.empty()) {
      cause = requests[i].workload.name + ": " + failure->message;
    }
  }
  if (unit.need == Unit::Need::kAll || !first.pod_group) {
    if (cause.empty()) return std::nullopt;
    return Failure{.message = "its gang does not fit; " + cause, .limited_by = "gang"};
  }
  const PodGroup& group = *first.pod_group;
  if (placed < group.min_member)
    placed = std::max(placed, FleetView(after).CountGroupMembers(first));
  if (placed >= group.min_member) return std::nullopt;
  return Failure{
      .message = fmt::format("the PodGroup {} needs {} members, {} {}", group.name,
                             group.min_member, placed, cause.empty() ? "exist" : "fit; " + cause),
      .limited_by = "gang",
      .shortfall = group.min_member - placed};
}

}  // namespace

std::vector<Unit> UnitsOf(std::span<const Request> requests) {
  std::vector<std::size_t> order(requests.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater<>(),
                           [&](std::size_t i) { return requests[i].priority; });
  std::vector<Unit> units;
  units.reserve(order.size());
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> groups;
  for (const std::size_t i : order) {
    const std::optional<PodGroup>& group = requests[i].pod_group;
    const std::size_t unit =
        group ? groups.try_emplace({requests[i].workload.namespace_name, group->name}, units.size())
                    .first->second
              : units.size();
    if (unit == units.size())
      units.push_back({.need = group ? Unit::Need::kMinMember : Unit::Need::kAll});
    units[unit].members.push_back(i);
  }
  return units;
}

Decision Placer::Place(Fork& fork, const Request& request, const Decision* earlier) const {
  if (detail::FindHold(Access::Data(fork), request.workload) == nullptr)
    return DecideAndTake(*this, fork, request, earlier);
  // What `previous` counts as being there, but is still only reserved, must stay reserved.
  Fork without = fork;
  detail::TrimRoom(Access::Data(without), request.workload, request.previous);
  Decision decision = DecideAndTake(*this, without, request, earlier);
  if (decision.scheduled()) fork = without;
  return decision;
}

void Placer::Place(Fork& fork, std::span<const Request> requests, const Unit& unit, bool recheck,
                   std::span<Decision> decisions) const {
  const auto place = [&](Fork& on, std::size_t i) {
    decisions[i] = Place(on, requests[i], recheck ? &decisions[i] : nullptr);
  };
  if (unit.members.size() == 1 && unit.need == Unit::Need::kAll)
    return place(fork, unit.members.front());
  Fork together = fork;
  for (const std::size_t i : unit.members) place(together, i);
  const std::optional<Failure> failure =
      JudgeGang(Access::Peek(together), requests, unit, decisions);
  if (!failure) {
    fork = together;
    return;
  }
  for (const std::size_t i : unit.members) {
    if (decisions[i].scheduled()) Withdraw(decisions[i], *failure);
  }
}

}  // namespace placement
