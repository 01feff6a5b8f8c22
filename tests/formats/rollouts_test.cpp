#include "tests/formats/manifests.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {

namespace {

using Catch::Matchers::ContainsSubstring;

std::string WithImage(std::string pod, std::string_view image) {
  return pod.replace(pod.find("app:1"), 5, image);
}

std::string Rolling(std::string_view type, int replicas, const std::string& pod,
                    std::string_view more = "") {
  return YamlOf(
      type, "web",
      fmt::format(
          "spec: {{replicas: {}, selector: {{matchLabels: {{app: web}}}}, template: {}, {}}}",
          replicas, pod, more));
}

TEST_CASE("A rolling update must be able to reach the new pods", "[rollouts]") {
  // Three pods of 1 cpu run on one node.
  const auto decide = [](int cpus, const std::string& pod, std::string_view strategy = "",
                         const std::string& more = "",
                         std::string_view type = "apps/v1 Deployment") {
    std::string member = NodeWithCpus("n", cpus) + more;
    for (const char* name : {"web-0", "web-1", "web-2"}) member += RunningPod(name, "n", PodOf());
    const std::string binding = BindingOf(type,
                                          "replicas: 3, replicaRequirements: {resourceRequest: "
                                          "{cpu: 1}}, clusters: [{name: a, replicas: 3}]");
    // The workload's template is known to the fleet, or only its pods are.
    const auto with = [&](const std::string& known) {
      return PlaceManifests({ControlPlaneText(binding + known), MemberText("a", member)},
                            Rolling(type, 3, pod, strategy))
          .at(0);
    };
    Decision decision = with("");
    CHECK(Shares(with(Rolling(type, 3, PodOf()))) == Shares(decision));
    return decision;
  };
  const std::string next = WithImage(PodOf(), "app:2");
  CHECK(Shares(decide(3, PodOf())) == "a:3");
  CHECK(Shares(decide(4, next)) == "a:3");
  const Decision blocked = decide(3, next);
  REQUIRE(Shares(blocked) == "RolloutBlocked");
  CHECK_THAT(blocked.failure->message,
             ContainsSubstring("in a with 0 of 3 new pods") && ContainsSubstring("(cpu)"));
  CHECK_FALSE(blocked.partial);
  CHECK(Shares(decide(3, next, "strategy: {rollingUpdate: {maxUnavailable: 34%}}")) == "a:3");
  CHECK(Shares(decide(3, next, "strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 10%}}")) ==
        "a:3");
  CHECK(Shares(decide(3, next, "strategy: {type: Recreate}")) == "a:3");
  CHECK(Shares(decide(3, next, "", "", "apps/v1 StatefulSet")) == "a:3");

  // The last of the larger pods fits only once the last old one has gone.
  const std::string larger = PodOf("requests: {cpu: 2}");
  CHECK_THAT(decide(6, larger).failure.value().message, ContainsSubstring("2 of 3 new pods"));
  CHECK(Shares(decide(7, larger)) == "a:3");

  const auto quota = [](int pods) {
    return YamlOf("v1 ResourceQuota", "q",
                  fmt::format("spec: {{hard: {{pods: {}}}}}, status: {{used: {{pods: 3}}}}", pods));
  };
  CHECK(decide(9, next, "", quota(3)).failure.value().limited_by == "quota pods");
  CHECK(Shares(decide(9, next, "", quota(4))) == "a:3");

  const std::string group = YamlOf(
      "placement/v1 NodeGroup", "g",
      "spec: {maxSize: 1, template: {status: {allocatable: {cpu: 4, memory: 8Gi, pods: 9}}}}");
  CHECK(Shares(decide(3, next, "", group)) == "a:3");
}

TEST_CASE("A rolling update is played on a summary too", "[rollouts]") {
  const auto decide = [](int cpus) {
    const std::string summary = fmt::format(
        "{{resourceSummary: {{allocatable: {{cpu: {}, pods: 99}}, allocated: {{cpu: 2, pods: "
        "2}}}}}}",
        cpus);
    const std::string fleet =
        DeploymentOf(2) +
        BindingOf("apps/v1 Deployment", "replicas: 2, clusters: [{name: a, replicas: 2}]");
    return Shares(PlaceManifests({ControlPlaneText(fleet, summary)},
                                 DeploymentOf(2, WithImage(PodOf(), "app:2")))
                      .at(0));
  };
  CHECK(decide(2) == "RolloutBlocked");
  CHECK(decide(3) == "a:2");
}

TEST_CASE("A strategy's amounts must be numbers or percentages", "[rollouts]") {
  CHECK_THAT(ErrorOf(ReadRequests(Text(Rolling("apps/v1 Deployment", 1, PodOf(),
                                               "strategy: {rollingUpdate: {maxSurge: half}}")))),
             ContainsSubstring(
                 "spec.strategy.rollingUpdate.maxSurge: must be a number of pods or a percentage"));
}

TEST_CASE("Containers that were injected into a workload's pods count for its new ones",
          "[admission]") {
  std::string meshed = PodOf();
  meshed.insert(meshed.find("{name: main"),
                "{name: proxy, image: 'app:1', resources: {requests: {cpu: 1}}}, ");
  const auto decide = [&](int replicas, const std::string& known = "") {
    const std::string binding = BindingOf(
        "apps/v1 Deployment", fmt::format("replicas: 1, clusters: [{{name: a, replicas: 1}}], "
                                          "replicaRequirements: {{resourceRequest: {{cpu: {}}}}}",
                                          known.empty() ? 1 : 2));
    return Shares(
        PlaceManifests({ControlPlaneText(binding + known),
                        MemberText("a", NodeWithCpus("n", 6) + RunningPod("web-0", "n", meshed))},
                       DeploymentOf(replicas))
            .at(0));
  };
  CHECK(decide(3) == "a:3");
  CHECK(decide(4) == "Unschedulable");
  // A container that the earlier template had was not injected, and goes with it.
  CHECK(decide(4, DeploymentOf(1, meshed)) == "a:4");
}

}  // namespace

}  // namespace placement::testing
