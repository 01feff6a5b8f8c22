#include "src/core/engine/gang/gang.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <numeric>
#include <tuple>
#include <utility>

#include "src/core/engine/gang/joint_search.hpp"
#include "src/core/engine/gang/shared_victims.hpp"
#include "src/core/engine/partial.hpp"
#include "src/core/engine/pending.hpp"
#include "src/core/engine/report.hpp"
#include "src/core/model/totals.hpp"

// The members are placed one after another, the largest pods first, since small ones fit around
// large ones more easily than the reverse. If that leaves a PodGroup short of its minMember, the
// smallest go first. With Nodes::kChosen, a search over all the pods at once comes before either a
// refusal or a remedy is accepted.

namespace placement {
namespace {

using Partly = CycleOptions::Partly;

template <typename Visit>
void ForEachPodSpec(const Request& request, const Visit& visit) {
  if (request.pod) visit(request.pod->spec);
  for (const Component& each : request.components) visit(each.pod.spec);
}

// Of its largest pod. Devices are scarcest, so they count first.
std::tuple<Quantity, Quantity, Quantity> SizeOf(const Request& request) {
  std::tuple<Quantity, Quantity, Quantity> largest;
  if (!Validate(request).ok()) return largest;
  ForEachPodSpec(request, [&](const PodSpec& spec) {
    Quantity devices;
    ResourceList amounts = EffectiveRequests(spec);
    for (const auto& [resource, amount] : amounts) {
      if (resource.find('/') != std::string::npos) devices = std::max(devices, amount);
    }
    largest =
        std::max(largest, {devices, amounts[std::string(kCpu)], amounts[std::string(kMemory)]});
  });
  return largest;
}

// Whether another member's pods may open nodes for this one's.
bool MayNeedOthers(const Request& request) {
  bool needs = false;
  ForEachPodSpec(request, [&](const PodSpec& spec) {
    needs = needs || !spec.pod_affinity.required.empty() || !spec.topology_spread.empty();
  });
  return needs;
}

// One way of placing the members, on a fork of its own.
struct Layout {
  Fork fork;
  std::vector<Decision> decisions;  // By member.
  std::optional<Failure> failure;   // Why the gang cannot stand so.
  // The search for a better layout was cut short, so no member's own refusal is final.
  bool is_unsettled = false;

  [[nodiscard]] bool is_ideal() const {
    return !failure && std::ranges::all_of(decisions, &Decision::scheduled) &&
           std::ranges::none_of(decisions, NeedsRemedy);
  }
};

class Gang {
 public:
  Gang(const Placer& placer, const Fork& fork, std::span<const Request> requests, const Unit& unit)
      : placer_(placer), fork_(fork), needs_all_(unit.need == Unit::Need::kAll) {
    std::vector<std::pair<std::tuple<Quantity, Quantity, Quantity>, std::size_t>> sized;
    sized.reserve(unit.members.size());
    for (const std::size_t i : unit.members) sized.emplace_back(SizeOf(requests[i]), i);
    std::ranges::sort(sized, [&](const auto& a, const auto& b) {
      const Request& left = requests[a.second];
      const Request& right = requests[b.second];
      return std::tie(right.priority, b.first, left.workload.namespace_name, left.workload.name,
                      left.workload.kind) < std::tie(left.priority, a.first,
                                                     right.workload.namespace_name,
                                                     right.workload.name, right.workload.kind);
    });
    for (const auto& [size, i] : sized) {
      positions_.push_back(i);
      members_.push_back(&requests[i]);
    }
  }

  // Of each member among the requests.
  [[nodiscard]] std::span<const std::size_t> positions() const { return positions_; }

  // `earlier` is empty, or has a decision for each member, which is kept if it still holds.
  [[nodiscard]] Layout Place(std::span<const Decision> earlier) const {
    Layout layout = PlaceInTurn(placer_, {.earlier = earlier});
    if (placer_.only_checks || std::ranges::any_of(layout.decisions, IsUndecided)) return layout;
    try {
      Improve(layout);
    } catch (const std::exception& error) {
      layout.failure = FailureOf(error);
      layout.is_unsettled = true;
    }
    return layout;
  }

 private:
  struct Way {
    std::span<const Decision> earlier;
    bool reverses = false;
    const JointSearch* search = nullptr;
  };

  [[nodiscard]] Layout PlaceInTurn(const Placer& placer, const Way& way) const {
    Layout layout{fork_, std::vector<Decision>(members_.size())};
    std::vector<std::size_t> waiting(members_.size());
    std::iota(waiting.begin(), waiting.end(), 0);
    if (way.reverses) std::ranges::reverse(waiting);
    if (way.search != nullptr) waiting = way.search->order();
    const auto is_settled = [&](std::size_t i) {
      return PlaceMember(placer, way, i, layout) || !MayNeedOthers(*members_[i]);
    };
    // A member that wants to be near another may have come before it.
    while (std::erase_if(waiting, is_settled) > 0) {
    }
    if (!placer.only_checks) PlaceInPart(layout);
    layout.failure = Judge(layout);
    return layout;
  }

  // Returns whether it is of no use to try the member again.
  bool PlaceMember(const Placer& placer, const Way& way, std::size_t i, Layout& layout) const {
    const Decision* earlier = way.earlier.empty() ? nullptr : &way.earlier[i];
    Decision& decision = layout.decisions[i];
    if (earlier != nullptr && placer.only_checks && !earlier->takes_room()) {
      decision = *earlier;
      return true;
    }
    Placer::Role role{Partly::kNever};
    if (earlier != nullptr && placer.only_checks && earlier->partial_reserved)
      role = {Partly::kEvenIfNew};
    if (way.search != nullptr) role.arranged = way.search->AdditionsOf(i);
    decision = placer.Place(layout.fork, *members_[i], earlier, role);
    return decision.takes_room() || (!placer.only_checks && IsUndecided(decision));
  }

  // A PodGroup says that minMember pods are of use. So a new member whose replicas do not all fit
  // gets those that do, where the caller takes the room of partial placements.
  void PlaceInPart(Layout& layout) const {
    if (needs_all_ || !placer_.options.reserve_partial || !placer_.pipeline.guards_running) return;
    for (std::size_t i = 0; i < members_.size(); ++i) {
      const Request& member = *members_[i];
      const std::optional<Failure>& failure = layout.decisions[i].failure;
      if (failure && failure->reason == FailureReason::kUnschedulable && member.replicas > 1 &&
          member.previous.empty() && IsDivided(member) && MayGrowPartly(member))
        layout.decisions[i] = placer_.Place(layout.fork, member, nullptr, {Partly::kEvenIfNew});
    }
  }

  [[nodiscard]] std::optional<Failure> Judge(const Layout& layout) const {
    std::int64_t placed = 0;
    std::string cause;
    for (std::size_t i = 0; i < members_.size(); ++i) {
      const Decision& decision = layout.decisions[i];
      // The member might have fitted, so nothing is known about the gang.
      if (IsUndecided(decision)) return decision.failure;
      if (decision.takes_room()) placed += SumOf(TotalsOf(decision));
      if (decision.failure && cause.empty())
        cause = members_[i]->workload.name + ": " + decision.failure->message;
    }
    const std::optional<PodGroup>& group = members_.front()->pod_group;
    if (needs_all_ || !group) {
      if (cause.empty()) return std::nullopt;
      return Failure{.message = "its gang does not fit; " + cause, .limited_by = "gang"};
    }
    if (placed < group->min_member) {
      const Snapshot after = detail::Access::Peek(layout.fork);
      placed = std::max(placed, FleetView(after).CountGroupMembers(*members_.front()));
    }
    if (placed >= group->min_member) return std::nullopt;
    return Failure{.message = fmt::format("the PodGroup {} needs {} members, {} {}", group->name,
                                          group->min_member, placed,
                                          cause.empty() ? "exist" : "fit; " + cause),
                   .limited_by = "gang",
                   .shortfall = group->min_member - placed};
  }

  // Tries the other ways of placing the members. Throws if a plugin fails or the deadline passes.
  void Improve(Layout& layout) const {
    if (layout.is_ideal()) return;
    if (placer_.pipeline.chooses_nodes && members_.size() > 1) Rearrange(layout);
    if (layout.failure && !needs_all_ && members_.size() > 1) {
      Layout reversed = PlaceInTurn(placer_, {.reverses = true});
      if (!reversed.failure) layout = std::move(reversed);
    }
    if (!layout.failure) SpareVictims(layout);
    // A way that ran out of time looks like one that failed, but it might have been better.
    if (!layout.is_ideal()) placer_.options.deadline.Check();
  }

  // Replaces the layout if all members fit on present nodes in another.
  void Rearrange(Layout& layout) const {
    Fork seated = fork_;
    SeatPendingPods(placer_.pipeline, seated);
    const JointSearch search(placer_, detail::Access::Peek(seated), members_, layout.decisions);
    if (search.found()) {
      Layout arranged = PlaceInTurn(placer_, {.search = &search});
      if (arranged.is_ideal()) layout = std::move(arranged);
    } else if (search.gave_up() && layout.failure) {
      layout.failure = OutOfBudgetOnNodes(*layout.failure);
      layout.is_unsettled = true;
    }
  }

  // One member's victims may free enough for another, whose own are then needless.
  void SpareVictims(Layout& layout) const {
    const Placer checker{placer_.pipeline, placer_.parallelizer, placer_.options, placer_.for_cache,
                         /*only_checks=*/true};
    SpareSharedVictims(detail::Access::Peek(fork_), layout.decisions,
                       [&](std::span<const Decision> fewer) {
                         Layout checked = PlaceInTurn(checker, {.earlier = fewer});
                         if (checked.failure) return false;
                         layout = std::move(checked);
                         return true;
                       });
  }

  const Placer& placer_;
  const Fork& fork_;
  bool needs_all_;
  std::vector<const Request*> members_;  // By priority, and then the largest first.
  std::vector<std::size_t> positions_;
};

// Takes back what a member got in a gang that does not stand.
void Refuse(const Placer& placer, const Fork& fork, const Request& member, const Failure& failure,
            Decision& decision) {
  const bool keeps_own = decision.failure && failure.reason == FailureReason::kUnschedulable;
  Withdraw(decision, placer.only_checks ? Conflict() : keeps_own ? *decision.failure : failure);
  if (placer.pipeline.guards_running && !IsUndecided(decision))
    KeepWhatRemains(FleetView(detail::Access::Peek(fork)), member, decision);
}

}  // namespace

void PlaceGang(const Placer& placer, Fork& fork, std::span<const Request> requests,
               const Unit& unit, bool recheck, std::span<Decision> decisions) {
  const Gang gang(placer, fork, requests, unit);
  std::vector<Decision> earlier;
  for (const std::size_t i : recheck ? gang.positions() : std::span<const std::size_t>())
    earlier.push_back(std::move(decisions[i]));
  Layout layout = gang.Place(earlier);
  if (!layout.failure) fork = layout.fork;
  for (std::size_t member = 0; member < layout.decisions.size(); ++member) {
    const std::size_t i = gang.positions()[member];
    decisions[i] = std::move(layout.decisions[member]);
    if (layout.failure && (layout.is_unsettled || decisions[i].takes_room()))
      Refuse(placer, fork, requests[i], *layout.failure, decisions[i]);
  }
}

}  // namespace placement
