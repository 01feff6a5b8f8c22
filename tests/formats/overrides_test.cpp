#include "tests/formats/manifests.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr std::string_view kCpuPath = "/spec/template/spec/containers/0/resources/requests/cpu";

std::string Patching(std::string_view action, std::string_view path, std::string_view value = "~") {
  return fmt::format("plaintext: [{{operator: {}, path: {}, value: {}}}]", action, path, value);
}

// A policy for the cluster a. `selector` has further members of its selector of Deployments.
std::string Overriding(std::string_view name, std::string_view overriders,
                       std::string_view selector = "", std::string_view kind = "OverridePolicy") {
  return YamlOf(fmt::format("policy.karmada.io/v1alpha1 {}", kind), name,
                fmt::format("spec: {{resourceSelectors: [{{apiVersion: apps/v1, kind: Deployment, "
                            "{}}}], overrideRules: [{{targetCluster: {{clusterNames: [a]}}, "
                            "overriders: {{{}}}}}]}}",
                            selector, overriders));
}

std::string SettingCpus(int cpus) { return Patching("replace", kCpuPath, std::to_string(cpus)); }

TEST_CASE("A cluster's room is for the pod that its overrides leave", "[overrides]") {
  struct Row {
    std::string name;
    std::string policies;
    std::string room;
  };
  const std::string wide = "ClusterOverridePolicy";
  const std::string label = "labelsOverrider: [{operator: add, value: {size/class: big}}]";
  const std::string by_label = "labelSelector: {matchLabels: {size/class: big}}";
  const auto row = GENERATE_COPY(values<Row>({
      {"one policy", Overriding("p", SettingCpus(2)), "a 6 (cpu"},
      {"another workload's", Overriding("p", SettingCpus(2), "name: other"), "a 12 (cpu"},
      {"the last name wins", Overriding("q", SettingCpus(4)) + Overriding("p", SettingCpus(2)),
       "a 3 (cpu"},
      {"the most exact selector wins, and the namespace's kind goes last",
       Overriding("a", SettingCpus(3), "name: web") + Overriding("b", SettingCpus(4)) +
           Overriding("z", SettingCpus(2), "name: web", wide),
       "a 4 (cpu"},
      {"a label that the first kind adds",
       Overriding("p", label, "", wide) + Overriding("q", SettingCpus(6), by_label), "a 2 (cpu"},
      {"a label that the same kind adds",
       Overriding("p", label) + Overriding("q", SettingCpus(6), by_label), "a 12 (cpu"},
      {"a field that the API server fills in",
       Overriding("p", Patching("replace", "/spec/strategy/rollingUpdate/maxSurge", "1")),
       "a 12 (cpu"},
      {"a missing path", Overriding("p", Patching("remove", "/spec/template/spec/affinity")),
       R"(a 0 (OverridePolicy default/p; it patches "/spec/template/spec/affinity")"},
      {"a path through text", Overriding("p", Patching("add", "/kind/x", "1")),
       R"(it patches "/kind/x")"},
      {"an invalid result", Overriding("p", Patching("replace", kCpuPath, "lots")),
       "the overridden manifest is invalid"},
      {"a class that only the override names",
       Overriding("p", Patching("add", "/spec/template/spec/runtimeClassName", "heavy")),
       "a 4 (cpu"},
  }));
  CAPTURE(row.name);
  const std::string heavy =
      YamlOf("node.k8s.io/v1 RuntimeClass", "heavy", "handler: h, overhead: {podFixed: {cpu: 2}}");
  const Decision decision = PlaceManifests({MemberText("a", NodeWithCpus("n", 12) + heavy),
                                            MemberText("b", NodeWithCpus("n", 7))},
                                           DeploymentOf(100) + row.policies)
                                .at(0);
  REQUIRE(decision.failure);
  CHECK_THAT(decision.failure->message,
             ContainsSubstring(row.room) && ContainsSubstring("b 7 (cpu"));
}

TEST_CASE("An override that removes a node selector opens its cluster", "[overrides]") {
  const std::vector<Input> fleet = {MemberText("a", NodeWithCpus("n", 4)),
                                    MemberText("b", NodeWithCpus("n", 4))};
  const std::string web = DeploymentOf(2, PodOf("requests: {cpu: 1}", "nodeSelector: {disk: ssd}"));
  const std::string policy =
      Overriding("p", Patching("remove", "/spec/template/spec/nodeSelector"));
  CHECK(Shares(PlaceManifests(fleet, web).at(0)) == "Unschedulable");
  CHECK(Shares(PlaceManifests(fleet, web + policy).at(0)) == "a:2");
}

TEST_CASE("An overridden count needs its own room, and takes it", "[overrides]") {
  const auto place = [](int written, int overriding, int next) {
    return PlaceManifests(
        {MemberText("a", NodeWithCpus("n", 3) + NodeWithCpus("m", 3))},
        DeploymentOf(written) +
            Overriding("p", Patching("replace", "/spec/replicas", std::to_string(overriding))) +
            YamlOf("apps/v1 StatefulSet", "next",
                   fmt::format("spec: {{replicas: {}, template: {}}}", next, PodOf())));
  };
  const Decision refused = place(2, 7, 1).at(0);
  REQUIRE(refused.failure);
  CHECK_THAT(refused.failure->message, ContainsSubstring("it sets the count to 7"));

  const std::vector<Decision> more = place(2, 5, 2);
  CHECK(Shares(more.at(0)) == "a:2");
  CHECK_THAT(more.at(0).warnings.at(0), ContainsSubstring("default/p sets the count to 5"));
  CHECK(Shares(more.at(1)) == "Unschedulable");

  const std::vector<Decision> fewer = place(10, 2, 4);
  CHECK(Shares(fewer.at(0)) == "a:10");
  CHECK(Shares(fewer.at(1)) == "a:4");
}

TEST_CASE("A faulty override policy is refused with its field", "[overrides]") {
  const auto error = [](std::string_view overriders) {
    return ReadRequests(Text(Overriding("p", overriders))).status().ToString();
  };
  CHECK_THAT(error(Patching("add", "spec.replicas", "1")),
             ContainsSubstring("plaintext[0].path") && ContainsSubstring("JSON pointer"));
  CHECK_THAT(error(Patching("set", "/spec/replicas", "1")),
             ContainsSubstring("plaintext[0].operator"));
  CHECK_THAT(error("plainText: []"), ContainsSubstring("plainText"));
}

}  // namespace
}  // namespace placement::testing
