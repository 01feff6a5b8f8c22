#include "placement/capacity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cache/room/node_groups.hpp"
#include "src/core/engine/attempt.hpp"
#include "src/core/engine/cycle.hpp"
#include "src/core/engine/fixes/fix_search.hpp"
#include "src/core/engine/pending.hpp"
#include "src/core/engine/report.hpp"
#include "src/core/engine/together.hpp"
#include "src/core/model/text.hpp"

namespace placement {
namespace {

constexpr std::string_view kCountLimit = "the count's limit";

// The fleet without its node groups, and with the pending pods on the nodes that they would get.
Snapshot WithPresentNodes(const Pipeline& pipeline, const Snapshot& snapshot) {
  Fork fork(snapshot);
  detail::FleetData& fleet = detail::Access::Data(fork);
  const detail::ClusterTable& clusters = detail::Access::Data(snapshot).clusters;
  for (const auto& each : clusters.by_name()) {
    if (!clusters[each.slot].has_groups()) continue;
    detail::Unseat(fleet, each.slot);
    for (const auto& group : *clusters[each.slot].groups)
      detail::DeleteGroup(fleet, each.slot, group->spec->object.name);
    fleet.clusters.RefreshFlags(each.slot);
  }
  SeatPendingPods(pipeline, fork);
  return fork.GetSnapshot();
}

// Whether rules about clusters may keep the request from using all of their room.
bool HasRulesAcrossClusters(const Request& request, const detail::FleetData& fleet) {
  const Placement& placement = request.placement;
  return !placement.spread_constraints.empty() || !placement.replica_limits.empty() ||
         placement.cluster_affinities.size() > 1 || placement.division == Division::kStaticWeight ||
         detail::HasFederatedQuota(fleet, request.workload);
}

class Counter {
 public:
  Counter(const Placer& placer, Snapshot fleet) : placer_(placer), fleet_(std::move(fleet)) {}

  [[nodiscard]] Capacity Count(const Request& given) const {
    Capacity capacity{.request = given.binding.value_or(given.workload),
                      .max_replicas = given.max_replicas};
    Request request = given;
    request.pod_group.reset();
    if (IsComponentSet(request) && !request.on_every_node) {
      request.previous.clear();
      request.figures = nullptr;
      CountSetsAsGroups(request, Capacity::kMostCopies);
    }
    if (!request.on_every_node) request.replicas = std::max(request.replicas, 1);
    Prepared prepared;
    if (const auto failure = Prepare(placer_.pipeline, fleet_, request, prepared)) {
      capacity.warnings.push_back(failure->message);
      return capacity;
    }
    Evaluation eval(placer_.pipeline, fleet_, prepared.RequestFor(request), prepared.pods,
                    {splitter(), /*explains=*/false, /*asks_extenders=*/true});
    std::map<std::string, ClusterCapacity> clusters;
    Decision remarks;
    WarnOfUnchecked(request, remarks);
    const std::vector<AffinityGroup>& groups = request.placement.cluster_affinities;
    for (std::size_t i = 0; i < std::max<std::size_t>(groups.size(), 1); ++i)
      CountIn(eval, groups.empty() ? nullptr : &groups[i], clusters, remarks);
    for (auto& entry : clusters) {
      capacity.fits += entry.second.fits;
      capacity.clusters.push_back(std::move(entry.second));
    }
    capacity.unchecked = std::move(remarks.unchecked);
    capacity.warnings = std::move(remarks.warnings);
    if (IsDivided(given) && HasRulesAcrossClusters(given, eval.data))
      capacity.fits = CountUnderRules(std::move(request), capacity.fits);
    capacity.max_replicas_fit =
        given.max_replicas > 0 && SumOf(given.previous) + capacity.fits >= given.max_replicas;
    return capacity;
  }

  // `each` has the counts of the requests by themselves, which tell where all of them may go.
  [[nodiscard]] Capacity CountCopies(std::span<const Request> requests,
                                     std::span<const Capacity> each) const {
    Capacity all{.request = each.front().request};
    std::map<std::string, std::size_t> allowed;
    for (const Capacity& one : each) {
      all.workloads.push_back(one.request);
      for (const ClusterCapacity& cluster : one.clusters) {
        if (++allowed[cluster.name] == each.size()) all.clusters.push_back(cluster);
      }
      all.unchecked.insert(all.unchecked.end(), one.unchecked.begin(), one.unchecked.end());
      for (const std::string& warning : one.warnings)
        all.warnings.push_back(FullName(one.request) + ": " + warning);
    }
    placer_.parallelizer.For(all.clusters.size(),
                             [&](std::size_t i) { FillWithCopies(requests, all.clusters[i]); });
    for (const ClusterCapacity& cluster : all.clusters) all.fits += cluster.fits;
    return all;
  }

 private:
  [[nodiscard]] WorkSplitter splitter() const {
    return WorkSplitter(&placer_.parallelizer, &placer_.options.deadline);
  }

  static void CountIn(Evaluation& eval, const AffinityGroup* group,
                      std::map<std::string, ClusterCapacity>& clusters, Decision& remarks) {
    Attempt attempt(eval, group);
    attempt.CountInFull();
    if (!attempt.Filter()) return;
    attempt.EstimateRoom();
    std::int32_t pods = 0;
    for (const Replica& each : eval.pods.as_written()) pods += each.count;
    const std::int32_t most = Capacity::kMostReplicas / std::max(pods, 1);
    for (Candidate& each : attempt.candidates) {
      const std::string& name = eval.fleet.cluster(each.slot).name();
      if (clusters.contains(name)) continue;
      attempt.SettleCap(each, most);
      ClusterCapacity& own = clusters[name] = {name, each.cap, each.basis, attempt.LimitOf(each)};
      if (eval.request.on_every_node) {
        own = {name, each.current() || each.closed ? 0 : 1, each.basis, {"one for each cluster"}};
      } else if (const auto* fixed = attempt.FixedCountIn(each.slot)) {
        own = {name, 0, each.basis, {fixed->cause, "it sets the count"}};
      } else if (each.basis == Basis::kUnknown) {
        own = {name, 0, each.basis, {"unknown room"}};
      } else if (each.basis == Basis::kModels) {
        own.fits = std::min(each.room, each.cap);
      } else if (own.fits > most &&
                 (attempt.TrialOn(each.slot) != nullptr || own.fits == kUnlimited)) {
        own = {name, most, each.basis, {std::string(kCountLimit)}};
      }
      if (own.fits > 0 || each.basis == Basis::kUnknown)
        NoteUnchecked(attempt, each, name, remarks);
    }
  }

  [[nodiscard]] std::int64_t CountUnderRules(Request request, std::int64_t room) const {
    const std::int64_t running = SumOf(request.previous);
    const auto fits = [&](std::int64_t more) {
      request.replicas = static_cast<std::int32_t>(running + more);
      return RunCycle(placer_.pipeline, fleet_, request, {placer_.options, &placer_.parallelizer})
          .decision.scheduled();
    };
    const std::int64_t most = std::min(room, Capacity::kMostReplicas - running);
    if (most <= 0 || fits(most)) return std::max<std::int64_t>(most, 0);
    // Too few replicas cannot keep a minimum, so the search starts from a count that can.
    std::int64_t least = 1;
    for (const SpreadConstraint& each : request.placement.spread_constraints)
      least = std::max(least, each.min_groups - running);
    while (least < most && !fits(least)) least *= 2;
    return GreatestThatFits(least, most - 1, fits).value_or(0);
  }

  // The copies have the same labels, so a rule that keeps a workload's pods apart holds for all.
  void FillWithCopies(std::span<const Request> originals, ClusterCapacity& cluster) const {
    std::vector<Request> requests(originals.begin(), originals.end());
    for (Request& each : requests) {
      each.previous.clear();
      each.placed_as = nullptr;
      each.transient = false;
    }
    const std::vector<Unit> units = UnitsOf(requests);
    std::vector<Decision> decisions(requests.size());
    Fork fork(fleet_);
    cluster.limit = {std::string(kCountLimit)};
    for (cluster.fits = 0; cluster.fits < Capacity::kMostCopies; ++cluster.fits) {
      for (std::size_t i = 0; i < requests.size(); ++i)
        requests[i].workload.name = fmt::format("{}/{}", originals[i].workload.name, cluster.fits);
      const std::size_t placed =
          PlaceAllIn(placer_, fork, cluster.name, requests, units, decisions);
      if (placed == units.size()) continue;
      for (const std::size_t i : units[placed].members) {
        if (const std::optional<Failure>& failure = decisions[i].failure)
          cluster.limit = {failure->limited_by, FullName(originals[i].workload) + " does not fit"};
      }
      break;
    }
    if (cluster.basis == Basis::kUnknown)
      cluster = {cluster.name, 0, cluster.basis, {"unknown room"}};
  }

  const Placer& placer_;
  Snapshot fleet_;
};

}  // namespace

Result<std::vector<Capacity>> CountCapacity(const Engine& engine, const Snapshot& snapshot,
                                            std::span<const Request> requests,
                                            const CapacityOptions& options) try {
  std::vector<Request> workloads;
  for (const Request& each : requests) {
    if (const Status status = engine.Validate(each); !status.ok())
      return status.In(each.workload.kind + ' ' + FullName(each.workload));
    if (each.IsWorkload() || !each.uncounted.empty()) workloads.push_back(each);
  }
  const auto& impl = detail::Access::ImplOf(engine);
  const Placer placer{impl.pipeline, impl.parallelizer, {.deadline = options.deadline}};
  const Counter counter(placer, WithPresentNodes(impl.pipeline, snapshot));
  std::vector<Capacity> all(workloads.size());
  impl.parallelizer.For(all.size(), [&](std::size_t i) { all[i] = counter.Count(workloads[i]); });
  if (options.together && !all.empty()) all = {counter.CountCopies(workloads, all)};
  // A decision that ran out of time would count as one that does not fit.
  if (const Status late = options.deadline.status(); !late.ok()) return late;
  return all;
} catch (const std::exception& error) {
  return StatusOf(error);
}

}  // namespace placement
