#include "placement/model/overrides.hpp"
#include <array>
#include <nlohmann/json.hpp>
#include "placement/fleet_updater.hpp"
#include "src/formats/kinds/trim.hpp"
#include "src/formats/text/yaml_parser.hpp"
#include "src/formats/workloads/patched_manifest.hpp"
#include "tests/formats/manifests.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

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

TEST_CASE("Each part of an image can be overridden", "[overrides]") {
  const auto [image, overrider, result] = GENERATE(table<std::string, std::string, std::string>({
      {"app:1", "component: Registry, operator: replace, value: r.example", "r.example/app:1"},
      {"localhost:5/t/app", "component: Registry, operator: remove", "t/app"},
      {"t/app:1", "component: Repository, operator: add, value: -arm", "t/app-arm:1"},
      {"r.example:5/app:1", "component: Tag, operator: replace, value: 'sha256:ab'",
       "r.example:5/app@sha256:ab"},
      {"app@sha256:ab", "component: Tag, operator: replace, value: v2", "app:v2"},
      {"app:1",
       "component: Tag, operator: add, value: -slim, predicate: {path: "
       "/spec/template/spec/containers/0/image}",
       "app:1-slim"},
  }));
  std::string pod = PodOf();
  pod.replace(pod.find("app:1"), 5, image);
  const Request request =
      ReadRequests(
          Text(DeploymentOf(1, pod) + Overriding("p", "imageOverrider: [{" + overrider + "}]")))
          ->requests.at(0);
  CHECK(request.overrides->Apply(std::vector<std::size_t>{0})
            .pod.value()
            .spec.containers.at(0)
            .image == result);
}

TEST_CASE("A patch does what the JSON library's does", "[overrides]") {
  using Json = nlohmann::json;
  const std::vector<std::string> steps = {"a", "b", "0", "1", "2", "-"};
  ForEachSeed(600, [&](Random& random) {
    const auto make = [&](const auto& self, int depth) -> Json {
      const auto form = depth == 0 ? 0 : random.Between(0, 4);
      if (form == 0) return random.Between(0, 9);
      if (form <= 2) return Json::array({self(self, depth - 1), self(self, depth - 1)});
      return {{"a", self(self, depth - 1)}, {"0", self(self, depth - 1)}};
    };
    const Json document = {{"a", make(make, 3)}};
    std::string path = "/a";
    for (auto left = random.Between(0, 2); left > 0; --left)
      path += "/" + steps[static_cast<std::size_t>(random.Between(0, 5))];
    const auto action = static_cast<std::size_t>(random.Between(0, 2));
    const Json operation = {
        {"op", std::array{"add", "remove", "replace"}[action]}, {"path", path}, {"value", "new"}};
    CAPTURE(document.dump(), operation.dump());

    const auto tree_of = [](const Json& json) {
      auto tree = std::make_shared<io::Tree>();
      io::ParseYaml(json.dump(), *tree);
      return tree;
    };
    const auto original = tree_of(document);
    io::PatchedManifest manifest(*original);
    const bool applied = manifest.Apply(
        {static_cast<io::OverridePolicy::Action>(action), path, io::StepsOf(path), tree_of("new")});
    const Json::json_pointer pointer(path);
    const Json::json_pointer parent = pointer.parent_pointer();
    bool exists = document.contains(parent) && document.at(parent).is_structured();
    Json expected = document;
    try {
      if (exists) expected = document.patch(Json::array({operation}));
    } catch (const Json::exception&) {
      exists = false;
    }
    REQUIRE(applied == exists);
    const auto json_of = [](const auto& self, io::Value value) -> Json {
      if (value.type() < io::Type::kArray)
        return value.type() == io::Type::kNumber ? Json(value.Int32()) : Json(value.Text());
      if (value.type() == io::Type::kArray)
        return value.List([&](io::Value item) { return self(self, item); });
      Json object = Json::object();
      for (const io::Value member : value.Members())
        object[std::string(member.key())] = self(self, member);
      return object;
    };
    CHECK(json_of(json_of, manifest.root()) == expected);
  });
}

TEST_CASE("The fleet's policies apply to manifests and to its bindings", "[overrides]") {
  const std::string policy = Overriding("p", SettingCpus(4));
  CHECK(Shares(PlaceManifests({ControlPlaneText(policy, SummaryOf(12))}, DeploymentOf(4)).at(0)) ==
        "Unschedulable");
  CHECK(Shares(PlaceManifests({ControlPlaneText(policy, SummaryOf(12))},
                              DeploymentOf(4) + Overriding("p", SettingCpus(3)))
                   .at(0)) == "a:4");

  Fixture fixture(DefaultProfile());
  FleetUpdater updater(fixture.cache());
  const std::string summary =
      "{resourceSummary: {allocatable: {cpu: 12, pods: 99}, allocated: {cpu: 4, pods: 4}}}";
  const std::string binding =
      BindingOf("apps/v1 Deployment", "replicas: 4, clusters: [{name: a, replicas: 4}]");
  REQUIRE(updater.Apply(ControlPlaneText(DeploymentOf(4) + binding, summary)).ok());
  const auto decide = [&] {
    const Snapshot fleet = fixture.GetSnapshot();
    return fixture.engine().Decide(fleet, *fleet.Bindings().at(0));
  };
  const auto amend = [&](const std::string& given) {
    const auto loaded =
        ReadRequests(Text(given), {.fleet = fixture.GetSnapshot(), .amend_bindings = true});
    return loaded->requests.empty()
               ? "nothing"
               : Shares(fixture.engine().Decide(fixture.GetSnapshot(), loaded->requests.at(0)));
  };
  // The share does not change, but its pods do.
  CHECK(amend(policy) == "Unschedulable");
  CHECK(amend(Overriding("p", SettingCpus(3))) == "a:4");
  CHECK(amend(Overriding("p", Patching("replace", "/spec/replicas", "13"))) == "Unschedulable");
  CHECK(amend(Overriding("p", SettingCpus(4), "name: other")) == "nothing");

  REQUIRE(updater.Apply(Text(policy).front()).ok());
  CHECK(Shares(decide()) == "Unschedulable");
  REQUIRE(updater.Delete(Text(policy).front()).ok());
  CHECK(Shares(decide()) == "a:4");
  CHECK(decide().warnings.empty());
}

TEST_CASE("An export keeps of an override policy only what bears on fit", "[overrides]") {
  io::Tree tree;
  io::ParseYaml(
      Overriding("p",
                 fmt::format(
                     "argsOverrider: [{{containerName: main, operator: add, value: [canary]}}], "
                     "annotationsOverrider: [{{operator: add, value: {{a: canary}}}}], plaintext: ["
                     "{{operator: add, path: /spec/template/spec/containers/0/env/0/value, value: "
                     "canary}}, {{operator: add, path: /spec/password, value: canary}}, "
                     "{{operator: add, path: /spec/template/spec/containers/-, value: {{name: "
                     "more, command: [canary], resources: {{limits: {{cpu: 500m}}}}}}}}, "
                     "{{operator: replace, path: {}, value: 1500m}}]",
                     kCpuPath))
          .substr(4),
      tree);
  const std::string line = io::Trim(io::Object(io::Value(tree)));
  CHECK_THAT(line, !ContainsSubstring("canary"));
  const Input fleet = ControlPlaneText("---\n" + line, SummaryOf(12));
  CHECK(Shares(PlaceManifests({fleet}, DeploymentOf(6)).at(0)) == "a:6");
  CHECK(Shares(PlaceManifests({fleet}, DeploymentOf(7)).at(0)) == "Unschedulable");
}

}  // namespace
}  // namespace placement::testing
