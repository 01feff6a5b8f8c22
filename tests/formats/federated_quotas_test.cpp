#include "placement/fleet_updater.hpp"
#include "placement/scheduler.hpp"
#include "tests/formats/manifests.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {

namespace {

using Catch::Matchers::ContainsSubstring;

std::string FederatedQuota(std::string_view rest) {
  return YamlOf("policy.karmada.io/v1alpha1 FederatedResourceQuota", "team", rest);
}

std::string RequestOfCpus(std::string_view name, int replicas) {
  return YamlOf("placement/v1 PlacementRequest", name,
                fmt::format("spec: {{replicas: {}, template: {}}}", replicas, PodOf()));
}

TEST_CASE("A federated quota caps the sum over all clusters, and over one run", "[quotas]") {
  const std::string quota =
      FederatedQuota("spec: {overall: {cpu: 10}}, status: {overallUsed: {cpu: 4}}");
  const std::vector<Decision> decisions = PlaceManifests(
      {ControlPlaneText(quota, SummaryOf(99))},
      RequestOfCpus("first", 4) + RequestOfCpus("second", 3) + RequestOfCpus("third", 2));
  CHECK(Shares(decisions.at(0)) == "a:4");
  REQUIRE(Shares(decisions.at(1)) == "Unschedulable");
  CHECK(decisions[1].failure->limited_by == "FederatedResourceQuota team");
  CHECK(decisions[1].failure->shortfall == 1);
  CHECK(Shares(decisions.at(2)) == "a:2");
}

TEST_CASE("Under a federated quota, a workload grows as far as it may, and always shrinks",
          "[quotas]") {
  const auto decide = [](int overall, int replicas) {
    const std::string quota = FederatedQuota(fmt::format(
        "spec: {{overall: {{cpu: {}}}}}, status: {{overallUsed: {{cpu: 4}}}}", overall));
    const std::string binding = BindingOf("apps/v1 Deployment",
                                          "replicas: 4, replicaRequirements: {resourceRequest: "
                                          "{cpu: 1}}, clusters: [{name: a, replicas: 4}]");
    return PlaceManifests({ControlPlaneText(quota + binding, SummaryOf(99))},
                          DeploymentOf(replicas))
        .at(0);
  };
  CHECK(Shares(decide(6, 6)) == "a:6");
  CHECK(decide(6, 9).partial.value().at(0).replicas == 6);
  CHECK(Shares(decide(1, 4)) == "a:4");
  CHECK(Shares(decide(1, 3)) == "a:3");
}

TEST_CASE("A reservation counts against a federated quota until its binding shows it", "[quotas]") {
  const auto scheduler = *Scheduler::Create();
  FleetUpdater updater(scheduler->cache());
  const auto quota = [](int used) {
    return FederatedQuota(
        fmt::format("spec: {{overall: {{cpu: 6}}}}, status: {{overallUsed: {{cpu: {}}}}}", used));
  };
  const auto fits = [&](int replicas) {
    return scheduler->engine()
        .Decide(scheduler->cache().GetSnapshot(),
                ReadRequests(Text(RequestOfCpus("probe", replicas)))->requests.at(0))
        .scheduled();
  };
  REQUIRE(updater.Apply(ControlPlaneText(quota(0), SummaryOf(99))).ok());
  const Request web = ReadRequests(Text(DeploymentOf(4)))->requests.at(0);
  REQUIRE(scheduler->Schedule(web).decision.scheduled());
  CHECK((fits(2) && !fits(3)));
  SECTION("and is not counted twice afterwards") {
    REQUIRE(
        updater
            .Apply(Text(quota(4) + BindingOf("apps/v1 Deployment",
                                             "replicas: 4, replicaRequirements: {resourceRequest: "
                                             "{cpu: 1}}, clusters: [{name: a, replicas: 4}]"))
                       .front())
            .ok());
    CHECK((fits(2) && !fits(3)));
  }
  SECTION("or until it is released") {
    REQUIRE(scheduler->Release(web.workload));
    CHECK(fits(6));
  }
}

TEST_CASE("A static assignment is a quota in its member", "[quotas]") {
  Fixture fixture(DefaultProfile());
  FleetUpdater updater(fixture.cache());
  const auto decide = [&](int replicas) {
    return fixture.engine().Decide(
        fixture.GetSnapshot(),
        ReadRequests(Text(RequestOfCpus("probe", replicas)))->requests.at(0));
  };
  const std::string quota = FederatedQuota(
      "spec: {staticAssignments: [{clusterName: a, hard: {cpu: 5}}, {clusterName: gone, hard: "
      "{cpu: 1}}]}, "
      "status: {aggregatedStatus: [{clusterName: a, used: {cpu: 2}}]}");
  REQUIRE(updater.Apply(ControlPlaneText(quota, SummaryOf(99))).ok());
  CHECK(fixture.GetSnapshot().cluster_count() == 1);
  CHECK(decide(3).scheduled());
  CHECK_THAT(decide(4).failure.value().message, ContainsSubstring("quota cpu"));
  REQUIRE(updater.Replace("ResourceQuota", MemberText("a", "[]")).ok());
  CHECK_FALSE(decide(4).scheduled());
  REQUIRE(updater.Delete(Text(quota).front()).ok());
  CHECK(decide(4).scheduled());
}

}  // namespace

}  // namespace placement::testing
