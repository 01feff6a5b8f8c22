// Workloads, and the rules that say which pods they make, on a real API server.

#include <fmt/format.h>
#include <string>
#include "tests/live/controller_stage.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {

namespace {

using Catch::Matchers::ContainsSubstring;

constexpr const char* kOnePod =
    R"({"metadata":{"labels":{"app":"web"}},"spec":{"containers":[{"name":"main","image":"app:1",)"
    R"("env":[{"name":"TOKEN","value":"canary"}],"resources":{"requests":{"cpu":"1"}}}]}})";

// The CRD goes when the stage does.
void DefineWorkloadKind(ControllerStage& stage, const std::string& group, const std::string& kind,
                        const std::string& plural) {
  stage.Add("/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
            fmt::format(R"(
metadata: {{name: {2}.{0}}}
spec:
  group: {0}
  scope: Namespaced
  names: {{kind: {1}, plural: {2}}}
  versions: [{{name: v1, served: true, storage: true,
              schema: {{openAPIV3Schema: {{type: object, x-kubernetes-preserve-unknown-fields: true}}}}}}])",
                        group, kind, plural));
  REQUIRE(Await([&] {
    const auto listed = Shared().client()->Send({.path = fmt::format("/apis/{}/v1", group)});
    return Mentions(listed->body, plural) &&
           Shared().client()->Send({.path = fmt::format("/apis/{}/v1/{}", group, plural)})->ok();
  }));
}

void AddBindingOf(ControllerStage& stage, const std::string& space, const std::string& name,
                  const std::string& resource, const std::string& more) {
  stage.Add(fmt::format("/apis/work.karmada.io/v1alpha2/namespaces/{}/resourcebindings", space),
            fmt::format(
                "{{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding, metadata: {{name: "
                "{}}}, spec: {{resource: {{name: {}, {}}}, schedulerName: placement, {}}}}}",
                name, name, resource, more));
}

void AddWebDeployment(ControllerStage& stage, const std::string& space) {
  stage.Add(fmt::format("/apis/apps/v1/namespaces/{}/deployments", space),
            fmt::format("{{metadata: {{name: web}}, spec: {{selector: {{matchLabels: {{app: "
                        "web}}}}, template: {}}}}}",
                        kOnePod));
}

std::string OverrideOfCpus(int cpus) {
  return fmt::format(
      R"({{"apiVersion":"policy.karmada.io/v1alpha1","kind":"OverridePolicy","metadata":{{"name":"larger"}},"spec":{{"overrideRules":[{{)"
      R"("targetCluster":{{"clusterNames":["a"]}},"overriders":{{"plaintext":[)"
      R"({{"operator":"replace","path":"/spec/template/spec/containers/0/env/0/value","value":"canary"}},)"
      R"({{"operator":"replace","path":"/spec/template/spec/containers/0/resources/requests/cpu","value":"{}"}}]}}}}]}}}})",
      cpus);
}

// What the command prints.
std::string Placement(std::vector<std::string> words) {
  const TempFolder folder;
  words.insert(words.begin(), PLACEMENT_BINARY);
  Process process(std::move(words), folder.path() + "/output");
  process.Wait();
  return process.output();
}

TEST_CASE("A changed override wakes the bindings that it touches", "[controller]") {
  ControllerStage stage(Shared(), "overridden");
  stage.AddCluster("a", 8);
  AddWebDeployment(stage, "overridden");
  const std::string policy = stage.Add(
      "/apis/policy.karmada.io/v1alpha1/namespaces/overridden/overridepolicies", OverrideOfCpus(4));
  stage.AddBinding("web", 3);
  RunningController controller(Shared(), {"--summaries-only"});
  CHECK_STANDING("web", "Unschedulable");
  Shared().Patch(policy, OverrideOfCpus(2));
  CHECK_STANDING("web", "Success a:3");

  // Its share has not changed, but no longer fits there.
  stage.AddCluster("b", 8);
  Shared().Patch(policy, OverrideOfCpus(8));
  CHECK_STANDING("web", "Success a:1 b:2");
}

TEST_CASE("The controller tells of a rollout that would stick, and changes nothing",
          "[controller]") {
  ControllerStage stage(Shared(), "blocked");
  stage.AddCluster("a", 0);
  AddWebDeployment(stage, "blocked");
  stage.AddPlaced("web", 2, ControllerStage::kDivided, "a:2");
  RunningController controller(Shared(), {"--summaries-only"});
  REQUIRE(Await([&] { return controller.Said("leading"); }));
  Shared().Patch(
      "/apis/apps/v1/namespaces/blocked/deployments/web",
      R"({"spec":{"template":{"spec":{"containers":[{"name":"main","image":"app:2","resources":{"requests":{"cpu":"1"}}}]}}}})");
  CHECK(Await([&] { return Mentions(stage.Events(), "RolloutBlocked"); }));
  CHECK(stage.Standing("web") == "Success a:2");
}

TEST_CASE("The controller reads an operator's kind, and writes its components", "[controller]") {
  ControllerStage stage(Shared(), "parts");
  stage.AddCluster("a", 2);
  stage.AddCluster("b", 3);
  DefineWorkloadKind(stage, "ray.io", "RayCluster", "rayclusters");
  stage.Add(
      "/apis/ray.io/v1/namespaces/parts/rayclusters",
      fmt::format(
          "{{apiVersion: ray.io/v1, kind: RayCluster, metadata: {{name: ray}}, spec: "
          "{{headGroupSpec: {{template: {0}}}, "
          "workerGroupSpecs: [{{groupName: w, replicas: 1, numOfHosts: 2, template: {0}}}]}}}}",
          kOnePod));
  // Karmada's counts miss the second host, so by them it would fit in a.
  AddBindingOf(stage, "parts", "ray", "apiVersion: ray.io/v1, kind: RayCluster",
               "components: [{name: ray-head, replicas: 1}, {name: w, replicas: 1}], placement: "
               "{spreadConstraints: [{spreadByField: cluster, minGroups: 1, maxGroups: 1}]}");
  RunningController controller(Shared(), {"--summaries-only"});
  CHECK_STANDING("ray", "Success b:0");
  CHECK(stage.Field("ray", "spec.clusters.0.components.1.name") == "w");
  CHECK(stage.Field("ray", "spec.clusters.0.components.1.replicas") == "1");
  Shared().Patch(
      stage.Path("ray"),
      R"({"spec":{"components":[{"name":"ray-head","replicas":1},{"name":"w","replicas":2}]}})");
  CHECK(Await([&] { return stage.Field("ray", "spec.clusters.0.components.1.replicas") == "2"; }));
}

TEST_CASE("Scripts, overrides and federated quotas are read live, and survive an export",
          "[feed]") {
  ControllerStage stage(Shared(), "scripted");
  stage.AddCluster("a", 8);
  stage.AddCluster("b", 8);
  DefineWorkloadKind(stage, "example.com", "Goose", "geese");
  stage.Add("/apis/config.karmada.io/v1alpha1/resourceinterpretercustomizations", R"(
{apiVersion: config.karmada.io/v1alpha1, kind: ResourceInterpreterCustomization, metadata: {name: goose},
 spec: {target: {apiVersion: example.com/v1, kind: Goose}, customizations: {
   replicaResource: {luaScript: "function GetReplicas(o) return 1, o.spec.breed == 'large' and {resourceRequest = {cpu = 2}} or require('kube').accuratePodRequirements(o.spec.template) end"},
   replicaRevision: {luaScript: "function ReviseReplica(o, n) return o end"}}}})");
  for (const std::string name : {"small", "large"}) {
    stage.Add("/apis/example.com/v1/namespaces/scripted/geese",
              fmt::format("{{apiVersion: example.com/v1, kind: Goose, metadata: {{name: {0}}}, "
                          "spec: {{breed: {0}, password: canary, template: {1}}}}}",
                          name, kOnePod));
    AddBindingOf(stage, "scripted", name, "apiVersion: example.com/v1, kind: Goose",
                 fmt::format("replicas: 3, replicaRequirements: {{resourceRequest: {{cpu: 1}}}}, "
                             "clusters: [{{name: {}, replicas: 3}}], placement: {}",
                             name == "small" ? "b" : "a", ControllerStage::kDivided));
  }
  stage.Add("/apis/policy.karmada.io/v1alpha1/namespaces/scripted/overridepolicies",
            OverrideOfCpus(4));
  stage.Add("/apis/policy.karmada.io/v1alpha1/namespaces/scripted/federatedresourcequotas",
            "{apiVersion: policy.karmada.io/v1alpha1, kind: FederatedResourceQuota, metadata: "
            "{name: team}, spec: {overall: {cpu: 2}}}");

  const TempFolder folder;
  const std::string saved = folder.path() + "/saved";
  const std::string request = folder.Write(
      "request.yaml", fmt::format("{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: new, "
                                  "namespace: scripted}}, spec: {{replicas: 3, template: {}}}}}",
                                  kOnePod));
  const std::vector<std::string> live = {"--kubeconfig", Shared().kubeconfig(), "--summaries-only"};
  CHECK_THAT(Placement({"export", "-o", saved, live[0], live[1], live[2]}),
             ContainsSubstring("saved"));
  for (const std::vector<std::string>& source : {live, {"--fleet", saved, "--threads=1"}}) {
    // With its override, only two replicas of the small goose fit in a.
    CHECK_THAT(
        Placement({"whatif", "--lose", "cluster=b", "-o", "json", source[0], source[1], source[2]}),
        ContainsSubstring(R"("shortfall":1)"));
    CHECK_THAT(Placement({"place", "-f", request, source[0], source[1], source[2]}),
               ContainsSubstring("FederatedResourceQuota team"));
  }
  CHECK_THAT(folder.Read("saved/workloads.jsonl") + folder.Read("saved/overridepolicies.jsonl"),
             !ContainsSubstring("canary"));
  CHECK_THAT(folder.Read("saved/bindings.jsonl"),
             ContainsSubstring("text that an export leaves out"));
}

}  // namespace

}  // namespace placement::testing
