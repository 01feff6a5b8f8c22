#include "src/core/engine/together.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "src/core/engine/attempt.hpp"
#include "src/core/engine/cycle.hpp"
#include "src/core/engine/fixes/fixes.hpp"
#include "src/core/engine/pending.hpp"
#include "src/core/model/text.hpp"

namespace placement {
namespace {

const Request& LargestOf(std::span<const Request> requests, const detail::FleetData& fleet) {
  return *std::ranges::max_element(requests, {}, [&](const Request& request) {
    double cpu = request.IsWorkload() ? 1 : 0;
    if (!Validate(request).ok()) return cpu;
    const PodSets pods(request, fleet);
    for (const Replica& each : pods.as_written())
      cpu += static_cast<double>(each.cpu) * each.count * std::max(request.replicas, 1);
    return cpu;
  });
}

// The clusters that are worth a try, the best first. Empty if the request may use none.
std::vector<std::string> RankClusters(const Placer& placer, const Snapshot& snapshot,
                                      const Request& request) try {
  Prepared prepared;
  if (Prepare(placer.pipeline, snapshot, request, prepared)) return {};
  Evaluation eval(placer.pipeline, snapshot, prepared.RequestFor(request), prepared.pods,
                  {WorkSplitter(&placer.parallelizer, &placer.options.deadline)});
  const std::vector<AffinityGroup>& groups = request.placement.cluster_affinities;
  std::vector<std::string> names;
  std::set<Slot> listed;
  for (std::size_t i = 0; i < std::max<std::size_t>(groups.size(), 1); ++i) {
    Attempt attempt(eval, groups.empty() ? nullptr : &groups[i]);
    if (!attempt.Filter()) continue;
    attempt.EstimateRoom();
    attempt.Score();
    std::ranges::sort(attempt.candidates, RanksBefore);
    for (const Candidate& each : attempt.candidates) {
      if (listed.insert(each.slot).second) names.push_back(eval.fleet.cluster(each.slot).name());
    }
  }
  return names;
} catch (const std::runtime_error&) {
  return {};  // Deciding the request fails the same way, and says how.
}

// All of the requests, tried in one cluster.
struct Try {
  std::string cluster;
  Fork fork;
  std::vector<Decision> decisions;
  std::size_t placed = 0;  // Units.
  std::size_t failed = 0;  // Unless all were placed, the request that was not.
};

class Application {
 public:
  Application(Placer placer, std::span<const Request> requests)
      : placer_(std::move(placer)),
        requests_(requests.begin(), requests.end()),
        units_(UnitsOf(requests)) {
    placer_.options.reserve_partial = false;
  }

  [[nodiscard]] bool Fits(const Try& tried) const { return tried.placed == units_.size(); }

  Try TryIn(const Snapshot& fleet, const std::string& cluster) {
    Try tried{cluster, Fork(fleet), std::vector<Decision>(requests_.size())};
    tried.placed = PlaceAllIn(placer_, tried.fork, cluster, requests_, units_, tried.decisions);
    if (Fits(tried)) return tried;
    tried.failed = *std::ranges::find_if(units_[tried.placed].members, [&](std::size_t i) {
      return !tried.decisions[i].scheduled();
    });
    return tried;
  }

  // The answer, or else the try that came closest. REQUIRES: there are clusters.
  Try Search(const Snapshot& fleet, std::span<const std::string> clusters) {
    const auto merit = [&](const Try& tried) {
      const std::optional<Failure>& failure = tried.decisions[tried.failed].failure;
      return std::pair(tried.placed, Fits(tried) || !failure ? 0 : -failure->shortfall);
    };
    Try best = TryIn(fleet, clusters.front());
    for (const std::string& cluster : clusters.subspan(1)) {
      const bool is_plain = Fits(best) && std::ranges::none_of(best.decisions, NeedsRemedy);
      if (is_plain || IsUndecided(best.decisions[best.failed])) break;
      Try next = TryIn(fleet, cluster);
      if (merit(next) > merit(best) || IsUndecided(next.decisions[next.failed]) ||
          (Fits(next) && std::ranges::none_of(next.decisions, NeedsRemedy)))
        best = std::move(next);
    }
    return best;
  }

  // A fix must make the whole application fit in the cluster that came closest.
  std::vector<Fix> FixesFor(const Snapshot& fleet, const Try& closest) {
    const Decision& decision = closest.decisions[closest.failed];
    if (!decision.failure || !MayHaveFixes(decision)) return {};
    const Request culprit = requests_[closest.failed];
    Request pinned = culprit;
    pinned.only_in = {closest.cluster};
    const auto test = [&](const Snapshot& on, const Request& changed) {
      requests_[closest.failed] = changed;
      const Try tried = TryIn(on, closest.cluster);
      requests_[closest.failed] = culprit;
      std::vector<ClusterDecision> all;
      for (const Decision& each : tried.decisions)
        all.insert(all.end(), each.clusters.begin(), each.clusters.end());
      return Fits(tried) ? std::optional(std::move(all)) : std::nullopt;
    };
    return FindFixes(placer_.pipeline, fleet, pinned, *decision.failure, test);
  }

 private:
  Placer placer_;
  std::vector<Request> requests_;
  std::vector<Unit> units_;
};

}  // namespace

std::size_t PlaceAllIn(const Placer& placer, Fork& fork, const std::string& cluster,
                       std::span<Request> requests, std::span<const Unit> units,
                       std::span<Decision> decisions) {
  for (Request& each : requests) each.only_in = {cluster};
  const auto fits = [&](const Unit& unit) {
    placer.Place(fork, requests, unit, false, decisions);
    return std::ranges::all_of(unit.members,
                               [&](std::size_t i) { return decisions[i].scheduled(); });
  };
  return static_cast<std::size_t>(std::ranges::find_if_not(units, fits) - units.begin());
}

void PlaceTogether(const Placer& placer, Fork& fork, std::span<const Request> requests,
                   std::span<Decision> decisions) {
  if (requests.empty()) return;
  SeatPendingPods(placer.pipeline, fork);
  const Snapshot fleet = fork.GetSnapshot();
  const Request& largest = LargestOf(requests, detail::Access::Data(fleet));
  std::vector<std::string> clusters = RankClusters(placer, fleet, largest);
  std::map<std::string_view, std::int64_t> running;
  for (const Request& each : requests) {
    for (const ClusterReplicas& total : each.previous) running[total.name] += total.replicas + 1;
  }
  std::ranges::stable_sort(clusters, std::greater<>(), [&](const std::string& name) {
    const auto found = running.find(name);
    return found != running.end() ? found->second : 0;
  });

  Decision culprit;
  auto failed = static_cast<std::size_t>(&largest - requests.data());
  std::string where;
  if (clusters.empty()) {
    culprit =
        RunCycle(placer.pipeline, fleet, largest, {placer.options, &placer.parallelizer}).decision;
    if (placer.options.fixes && requests.size() == 1) AddFixes(placer, fleet, largest, culprit);
  } else {
    Application application(placer, requests);
    Try best = application.Search(fleet, clusters);
    if (application.Fits(best)) {
      fork = best.fork;
      std::ranges::move(best.decisions, decisions.begin());
      return;
    }
    failed = best.failed;
    culprit = best.decisions[failed];
    if (placer.options.fixes) culprit.fixes = application.FixesFor(fleet, best);
    where = fmt::format("no cluster takes {}; in {}, which comes closest: ",
                        requests.size() == 1
                            ? "it whole"
                            : fmt::format("all {} workloads together", requests.size()),
                        best.cluster);
  }
  Failure failure =
      culprit.failure.value_or(Failure{FailureReason::kNoClusterFit, "no cluster fits"});
  const Failure of_others{
      failure.reason,
      fmt::format("it goes together with {} {}, which does not fit", requests[failed].workload.kind,
                  FullName(requests[failed].workload)),
      "together"};
  failure.message = where + failure.message;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const Request& each = requests[i];
    decisions[i] = {.request = each.binding.value_or(each.workload),
                    .failure = i == failed ? failure : of_others,
                    .policy = each.policy};
  }
  decisions[failed].explanation = std::move(culprit.explanation);
  decisions[failed].fixes = std::move(culprit.fixes);
}

}  // namespace placement
