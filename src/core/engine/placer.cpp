#include "src/core/engine/placer.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "cache/fleet_data.hpp"
#include "src/core/engine/cycle.hpp"
#include "src/core/engine/gang/gang.hpp"
#include "src/core/engine/partial.hpp"
#include "src/core/engine/pending.hpp"

namespace placement {
namespace {

using detail::Access;

// Gives the fork the state that the decision was made on. A cache's fleet keeps the old pods of a
// changed template until they really go, and so does any fleet if the change cannot be carried out.
void AdoptReview(const Placer& placer, const Running& running, const Request& request,
                 bool scheduled, Fork& fork) {
  if (running.seated) fork = *running.seated;
  if (!running.freed || placer.for_cache || !scheduled) return;
  fork = *running.freed;
  // Deciding again on this fork must not free the same room twice.
  detail::FleetData& fleet = Access::Data(fork);
  if (!fleet.bindings.Find(request.workload)) return;
  Request binding = request;
  binding.previous = running.as_they_are;
  binding.placed_as = nullptr;
  fleet.bindings.Set(request.workload, Cow(std::move(binding)));
}

Decision DecideAndTake(const Placer& placer, Fork& fork, const Request& given,
                       const Decision* earlier, const Placer::Role& role) {
  SeatPendingPods(placer.pipeline, fork);
  Outcome outcome =
      RunCycle(placer.pipeline, Access::Peek(fork), given,
               {placer.options, &placer.parallelizer,
                /*list_additions=*/true, earlier, placer.only_checks, role.partly, role.arranged});
  Decision& decision = outcome.decision;
  decision.partial_reserved = decision.partial && placer.options.reserve_partial &&
                              role.partly != CycleOptions::Partly::kNever;
  if (!decision.takes_room()) return std::move(decision);
  if (given.transient) outcome.additions.clear();

  const bool counts =
      !given.transient && detail::HasFederatedQuota(Access::Data(fork), given.workload);
  Cow<detail::FederatedLedger::Entry> federated;
  if (counts)
    federated = detail::FederatedEntryFor(Access::Data(fork), outcome.prepared.RequestFor(given),
                                          TotalsOf(decision));
  if (outcome.running) AdoptReview(placer, *outcome.running, given, decision.scheduled(), fork);
  if (counts) detail::SetFederatedEntry(Access::Data(fork), given.workload, federated);
  detail::TakeRoom(Access::Data(fork), outcome.prepared.RequestFor(given),
                   std::move(outcome.additions), *decision.placement(), placer.for_cache);
  if (outcome.running) {
    for (const Slot cluster : outcome.running->reseated)
      detail::Unseat(Access::Data(fork), cluster);
  }
  return std::move(decision);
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

Decision Placer::Place(Fork& fork, const Request& request, const Decision* earlier,
                       const Role& role) const {
  if (detail::FindHold(Access::Data(fork), request.workload) == nullptr)
    return DecideAndTake(*this, fork, request, earlier, role);
  // What `previous` counts as being there, but is still only reserved, must stay reserved.
  Fork without = fork;
  detail::TrimRoom(Access::Data(without), request.workload, request.previous);
  Decision decision = DecideAndTake(*this, without, request, earlier, role);
  if (decision.takes_room()) fork = without;
  return decision;
}

Decision Placer::Place(Fork& fork, const Request& request, const Decision* earlier) const {
  return Place(fork, request, earlier, Role());
}

void Placer::Place(Fork& fork, std::span<const Request> requests, const Unit& unit, bool recheck,
                   std::span<Decision> decisions) const {
  // A check has nothing to say about a failure that takes no room.
  const auto takes_room = [&](std::size_t i) { return decisions[i].takes_room(); };
  if (only_checks && std::ranges::none_of(unit.members, takes_room)) return;
  if (unit.members.size() > 1 || unit.need != Unit::Need::kAll)
    return PlaceGang(*this, fork, requests, unit, recheck, decisions);
  const std::size_t i = unit.members.front();
  decisions[i] = Place(fork, requests[i], recheck ? &decisions[i] : nullptr);
}

}  // namespace placement
