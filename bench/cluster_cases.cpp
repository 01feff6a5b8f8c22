// Choosing clusters and dividing replicas: whole decisions, their stages, and the hard cases.

#include <algorithm>
#include <functional>
#include <numeric>
#include <set>
#include <string>
#include <vector>

#include "bench/decisions.hpp"

namespace placement::bench {
namespace {

constexpr int kRequests = 256;
constexpr int kMostClusters = 8;

// Generated pod shapes, all under one placement.
Requests RequestsFor(const GeneratorOptions& fleet, std::int32_t replicas,
                     const Placement& placement, int count = kRequests) {
  Requests requests = GenerateRequests(fleet, count);
  for (Request& request : requests) {
    request.replicas = replicas;
    request.placement = placement;
  }
  return requests;
}

Profile WithoutClusterFilters(Profile profile) {
  profile.cluster_filters.clear();
  profile.cluster_scorers.clear();
  return profile;
}

// Every stage has work to do on these: about two thirds of the clusters pass, and all share.
Requests StagedRequests(const GeneratorOptions& fleet) {
  ClusterAffinity affinity;
  affinity.label_selector.match_expressions.push_back({"env", Operator::kIn, {"prod", "staging"}});
  affinity.field_selector.push_back({"provider", Operator::kNotIn, {"onprem"}});
  return RequestsFor(fleet, 20, {.cluster_affinity = affinity}, 50);
}

Requests RegionRequests(const GeneratorOptions& fleet) {
  return RequestsFor(
      fleet, 20,
      {.spread_constraints = {{.field = SpreadField::kRegion, .min_groups = 8, .max_groups = 8},
                              {.field = SpreadField::kCluster, .min_groups = 8, .max_groups = 12}},
       .division = Division::kDuplicated});
}

Requests MillionReplicas(const GeneratorOptions& fleet) {
  Requests requests = RequestsFor(fleet, 1'000'000, {.division = Division::kDynamicWeight}, 1);
  requests.front().pod->spec.containers.front().requests = {{"cpu", Quantity::FromMillis(10)}};
  return requests;
}

Requests MixedRequests(const GeneratorOptions& fleet) {
  return GenerateRequests(fleet, fleet.nodes_per_cluster > 0 ? 100 : kRequests);
}

Placement ThreeConstraints() {
  return {.spread_constraints = {
              {.field = SpreadField::kRegion, .min_groups = 4, .max_groups = 6},
              {.field = SpreadField::kProvider, .min_groups = 3},
              {.field = SpreadField::kCluster, .min_groups = 6, .max_groups = kMostClusters}}};
}

std::string ProviderOf(const Snapshot& snapshot, const std::string& cluster) {
  return snapshot.FindCluster(cluster).value().object().provider;
}

// Karmada does not select by provider, and so passes over onprem's clusters, which are small.
Requests RepairableRequests(const GeneratorOptions& fleet) {
  Requests requests = RequestsFor(fleet, 40, ThreeConstraints(), 16);
  const World karmada(fleet, {.profile = KarmadaProfile()});
  const Snapshot snapshot = karmada.cache.GetSnapshot();
  for (const Request& request : requests) {
    std::set<std::string> providers;
    for (const ClusterDecision& cluster : karmada.engine.Decide(snapshot, request).clusters) {
      providers.insert(ProviderOf(snapshot, cluster.name));
    }
    Expect(providers.size() < 3, "Karmada's proposal needs no repair");
  }
  return requests;
}

// The largest clusters could hold these replicas, but one of them has to give way to onprem's.
Requests InfeasibleRequests(const GeneratorOptions& fleet) {
  const World world(fleet, {});
  Requests requests = RequestsFor(fleet, 1, {}, 16);
  const Snapshot snapshot = world.cache.GetSnapshot();
  for (Request& request : requests) {
    const Decision probe = world.engine.Decide(snapshot, request, {.explain = true});
    std::int64_t best_onprem = 0;
    std::vector<std::int64_t> others;
    for (const ClusterExplanation& entry : probe.explanation.value().clusters) {
      const std::int64_t room = entry.available.value_or(0);
      if (ProviderOf(snapshot, entry.cluster.name) == "onprem") {
        best_onprem = std::max(best_onprem, room);
      } else {
        others.push_back(room);
      }
    }
    std::ranges::sort(others, std::greater{});
    others.resize(kMostClusters - 1);
    request.replicas =
        static_cast<std::int32_t>(std::accumulate(others.begin(), others.end(), best_onprem + 1));
    request.placement = ThreeConstraints();
  }
  return requests;
}

}  // namespace

void AddClusterCases(Suite& suite) {
  using enum DecisionCase::Mode;
  const std::vector<Scale> summaries = SummaryFleets();
  const std::vector<Scale> constrained = {summaries.front(), {"1k-clusters", {.clusters = 1000}}};
  const std::vector<Scale> regions = {{"small", {.clusters = 60, .regions = 30}},
                                      {"300-clusters", {.clusters = 300, .regions = 30}}};
  const Profile bare_karmada = WithoutClusterFilters(KarmadaProfile());
  // The stock cluster scorers have nothing to say of a new workload.
  Profile scored = DefaultProfile();
  scored.cluster_scorers.push_back({"LeastAllocated"});

  const auto add = [&](const DecisionCase& decisions) { AddDecisions(suite, decisions); };
  add({.name = "DecideOnSummaries", .scales = summaries, .requests = MixedRequests});
  add({.name = "DecideOnNodes", .scales = NodeFleets(), .requests = MixedRequests});
  add({.name = "StagesOnSummaries",
       .scales = summaries,
       .profile = scored,
       .requests = StagedRequests,
       .mode = kByStage});
  add({.name = "StagesOnNodes",
       .scales = NodeFleets(),
       .requests = StagedRequests,
       .mode = kByStage});
  add({.name = "Select8Of30Regions",
       .scales = regions,
       .profile = bare_karmada,
       .requests = RegionRequests});
  add({.name = "DivideMillionReplicas",
       .scales = summaries,
       .profile = bare_karmada,
       .requests = MillionReplicas});
  add({.name = "ThreeConstraintsFeasible", .scales = constrained, .requests = RepairableRequests});
  add({.name = "ThreeConstraintsInfeasible",
       .scales = constrained,
       .requests = InfeasibleRequests,
       .scheduled = false});
}

}  // namespace placement::bench
