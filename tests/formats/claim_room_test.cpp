// Volumes and devices wherever room is counted: runs, reservations, victims, new nodes and losses.

#include "placement/fleet_updater.hpp"
#include "placement/testing/scheduler_fixture.hpp"
#include "placement/whatif.hpp"
#include "tests/formats/claim_manifests.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

Request ClaimingRequest(const std::string& name, int replicas, const std::string& pod) {
  Request request = ReadRequests(Text(DeploymentOf(replicas, pod)))->requests.at(0);
  request.workload.name = name;
  request.pod.value().labels = request.selector.value().match_labels = {{"app", name}};
  return request;
}

class ClaimedCluster {
 public:
  explicit ClaimedCluster(const std::string& objects) { Put(objects); }

  void Put(const std::string& objects) { REQUIRE(updater_.Apply(MemberText("a", objects)).ok()); }
  Scheduler* operator->() const { return fleet_.operator->(); }
  [[nodiscard]] int Room(const std::string& pod) const {
    int most = 0;
    while (fleet_->Decide(ClaimingRequest("probe", most + 1, pod)).scheduled()) ++most;
    return most;
  }
  [[nodiscard]] std::string Held(const Request& request) const { return fleet_.Held(request); }

 private:
  SchedulerFixture fleet_{{}};
  FleetUpdater updater_{fleet_->cache()};
};

TEST_CASE("A reservation holds its devices until its pods have their own", "[claims]") {
  ClaimedCluster cluster(NodeWithCpus("n", 20) + GpuClass() + PlainGpus("n", 4) +
                         TemplateOf(Exactly("gpu")));
  const std::string pod = PodWithDevices();
  const Request web = ClaimingRequest("web", 2, pod);
  CHECK(DevicesIn(cluster->Schedule(web).decision) == "n: d0 d1");
  CHECK(DevicesIn(cluster->Schedule(ClaimingRequest("other", 1, pod)).decision) == "n: d2");
  CHECK(cluster.Room(pod) == 1);
  cluster->Release(ClaimingRequest("other", 1, pod).workload);
  CHECK(cluster.Room(pod) == 2);

  // A claim of some other pod takes d0, so the replica that had it needs another.
  cluster.Put(AllocatedClaim("foreign", "n", "d0"));
  CHECK(cluster.Room(pod) == 1);
  cluster.Put(AllocatedClaim("web-1", "n", "d1") +
              RunningPod("web-1", "n", PodWithDevices("resourceClaimName: web-1")));
  CHECK(cluster.Held(web) == "a:1");
  CHECK(cluster.Room(pod) == 1);

  // When the node loses its spare devices, the replica moves to one that has some.
  cluster.Put(NodeWithCpus("m", 20) + PlainGpus("m", 2));
  cluster.Put(PlainGpus("n", 2));
  CHECK(cluster.Room(pod) == 1);
}

TEST_CASE("Reservations and failed gangs hold and give back volumes", "[claims]") {
  ClaimedCluster cluster(NodeWithCpus("n", 20) + DiskClass("kubernetes.io/no-provisioner") +
                         DiskVolume("small", 10) + DiskVolume("large", 100) +
                         DiskVolume("larger", 200));
  const std::string small = PodWithVolumes(EphemeralVolume(10));
  const std::string large = PodWithVolumes(EphemeralVolume(100));
  REQUIRE(PhaseOf(cluster->Schedule(ClaimingRequest("web", 2, small))) == "Reserved");
  CHECK(cluster.Room(large) == 1);
  cluster->Release(ClaimingRequest("web", 2, small).workload);
  CHECK(cluster.Room(large) == 2);

  std::vector<Request> run = {ClaimingRequest("one", 2, large), ClaimingRequest("two", 1, large),
                              ClaimingRequest("after", 3, small)};
  run[0].pod_group = run[1].pod_group = PodGroup{"gang", 3};
  const std::vector<Decision> decisions =
      Fixture(DefaultProfile()).engine().Run(cluster->cache().GetSnapshot(), run).decisions;
  CHECK(Shares(decisions[0]) + ' ' + Shares(decisions[2]) == "Unschedulable a:3");
}

TEST_CASE("A victim gives back its devices and its attachments", "[claims]") {
  const auto victims = [](const std::string& objects, const std::string& pod) {
    const Decision decision =
        PlaceInOneMember(NodeWithCpus("n", 20) + objects + RunningPod("idle", "n", PodOf()),
                         DeploymentOf(1, pod), {.preempt = true});
    if (!decision.scheduled()) return Shares(decision);
    std::string names;
    for (const ObjectRef& each : decision.clusters.at(0).preempt.at(0).victims)
      names += each.name + ' ';
    return names + DevicesIn(decision);
  };
  const std::string gpus = GpuClass() + PlainGpus("n", 1) + TemplateOf(Exactly("gpu")) +
                           AllocatedClaim("low", "n", "d0");
  const std::string urgent = PodWithDevices("resourceClaimTemplateName: wanted", "priority: 9");
  CHECK(victims(gpus + RunningPod("low", "n", PodWithDevices("resourceClaimName: low")), urgent) ==
        "low n: d0");
  CHECK(
      victims(gpus + RunningPod("low", "n", PodWithDevices("resourceClaimName: low")) +
                  RunningPod("high", "n", PodWithDevices("resourceClaimName: low", "priority: 99")),
              urgent) == "Unschedulable");

  const std::string disks = DiskClass() + AttachLimitOf("n", 1) +
                            BoundClaim("old", "ReadWriteOnce") +
                            RunningPod("low", "n", PodWithVolumes(NamedVolume("old"))) +
                            YamlOf("storage.k8s.io/v1 VolumeAttachment", "old",
                                   "spec: {nodeName: n, source: {persistentVolumeName: old}}");
  CHECK(victims(disks, PodOf("", fmt::format("priority: 9, volumes: [{}]", EphemeralVolume()))) ==
        "low n:");
}

TEST_CASE("Another workload's pending pod takes its device first", "[claims]") {
  CHECK(MostOfPod(
            NodeWithCpus("n", 20) + GpuClass() + PlainGpus("n", 3) + TemplateOf(Exactly("gpu")) +
                YamlOf("v1 Pod", "waiting",
                       "spec: {resourceClaims: [{name: g, resourceClaimTemplateName: wanted}]}"),
            PodWithDevices()) == 2);
}

TEST_CASE("A new node has the devices and the attach limit of its like", "[claims]") {
  const std::string cluster = NodeWithCpus("n", 20, "pool: p") + GpuClass() + PlainGpus("n", 2) +
                              TemplateOf(Exactly("gpu")) + DiskClass() + AttachLimitOf("n", 3) +
                              YamlOf("placement/v1 NodeGroup", "p",
                                     "spec: {maxSize: 9, targetSize: 1, nodeSelector: {pool: p}, "
                                     "template: {status: {allocatable: {cpu: 20, pods: 99}}}}");
  const auto nodes_for = [&](const std::string& pod) {
    return PlaceInOneMember(cluster, DeploymentOf(7, pod)).clusters.at(0).scale_up.at(0).nodes;
  };
  CHECK(nodes_for(PodWithDevices()) == 3);
  CHECK(nodes_for(PodWithVolumes(EphemeralVolume())) == 2);
}

Scenario LoseCluster(const std::vector<Input>& fleet, const std::string& name) {
  Fixture fixture(DefaultProfile());
  REQUIRE(LoadFleet(fleet, fixture.cache()).ok());
  return WhatIf(fixture.engine(), fixture.GetSnapshot(), {.lose = {{.name = name}}})->main;
}

TEST_CASE("A bound volume's zone decides which node group grows", "[claims]") {
  const auto group_in = [](const std::string& zone) {
    return YamlOf("placement/v1 NodeGroup", "in-" + zone,
                  "spec: {maxSize: 9, targetSize: 0, nodeSelector: {topology.kubernetes.io/zone: " +
                      zone + "}, template: {status: {allocatable: {cpu: 20, pods: 99}}}}");
  };
  const std::string zone = GENERATE("a", "b");
  const Decision decision =
      PlaceInOneMember(ZonedNode("n", 20, "c") + group_in("a") + group_in("b") + DiskClass() +
                           BoundClaim("data", "ReadWriteOnce", zone),
                       DeploymentOf(1, PodWithVolumes(NamedVolume("data"))));
  REQUIRE(decision.clusters.at(0).scale_up.size() == 1);
  CHECK(decision.clusters[0].scale_up[0].node_group == "in-" + zone);
}

TEST_CASE("A volume is lost with its cluster", "[claims]") {
  const auto lose = [](const std::string& type, const std::string& workload) {
    const std::string control_plane =
        YamlOf("cluster.karmada.io/v1alpha1 Cluster", "b", "") + workload +
        BindingOf(type, "replicas: 1, clusters: [{name: b, replicas: 1}]");
    return LoseCluster({ControlPlaneText(control_plane),
                        MemberText("a", NodeWithCpus("n", 4) + DiskClass() +
                                            BoundClaim("other", "ReadWriteOnce")),
                        MemberText("b", BoundClaim("data", "ReadWriteOnce"))},
                       "b")
        .bindings.at(0)
        .decision;
  };
  CHECK_THAT(lose("apps/v1 Deployment", DeploymentOf(1, PodWithVolumes(NamedVolume("data"))))
                 .failure.value()
                 .message,
             ContainsSubstring("PersistentVolumeClaim data"));
  CHECK(lose("apps/v1 StatefulSet", StatefulSetOf(1)).warnings.back() ==
        "its volumes are lost with b, so its replicas in a start without that data");
}

// The released `placement export` wrote this folder from a real API server.
TEST_CASE("An export of version 1 opens whole, and says what it does not tell", "[claims]") {
  const Scenario scenario =
      LoseCluster({{.path = PLACEMENT_SOURCE_DIR "/tests/formats/export-v1"}}, "us");
  REQUIRE(scenario.bindings.size() == 2);
  const Decision& set = scenario.bindings[0].decision;
  const Decision& web = scenario.bindings[1].decision;
  CHECK(Shares(set) == "eu:3");
  CHECK_THAT(set.unchecked.back().message,
             ContainsSubstring(R"(claim template "data" does not say what it uses)"));
  // The Deployment's anti-affinity has been read.
  CHECK(web.clusters.at(0).nodes.size() == 2);
  CHECK(std::ranges::count(web.unchecked, "claims", &Unchecked::what) == 4);
}

}  // namespace
}  // namespace placement::testing
