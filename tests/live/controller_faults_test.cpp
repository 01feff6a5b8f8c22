// The controller beside servers and objects that are not well.

#include <fmt/format.h>

#include <string>

#include "tests/live/controller_stage.hpp"
#include "tests/remote/kube/mock_server.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

// Whether an edit of the binding is refused with these words.
bool RefusesEdit(const ApiServer& server, const std::string& path, std::string_view words) {
  const Result<kube::Response> reply =
      server.client()->Send({.method = "PATCH",
                             .path = path,
                             .body = "{}",
                             .content_type = "application/merge-patch+json"});
  return reply->status == 403 && Mentions(reply->body, words);
}

TEST_CASE("A Cluster gets nothing from the controller until it has a status", "[controller]") {
  ApiServer& server = Shared();
  ControllerStage stage(server, "joining");
  stage.AddCluster("a", 9);
  stage.AddBareCluster("b");
  stage.AddBinding("copies", 2, "{}");
  RunningController controller(server, {"--summaries-only"});
  CHECK_STANDING("copies", "Success a:2");
  stage.SetRoom("b", 9);
  CHECK_STANDING("copies", "Success a:2 b:2");
}

TEST_CASE("The controller leads while members hang, and reads the others", "[controller]") {
  ApiServer& server = Shared();
  ControllerStage stage(server, "hanging");
  const MockServer silent;
  const std::string kubeconfig = server.folder().Write("silent.config", fmt::format(R"(
current-context: silent
contexts: [{{name: silent, context: {{cluster: silent}}}}]
clusters: [{{name: silent, cluster: {{server: "{}"}}}}])",
                                                                                    silent.url()));
  // The healthy member comes last by name, so its lists are asked for last.
  std::vector<std::string> flags = {"--member-grace", "1s", "--member", stage.AddMember("z", 1, 2)};
  for (int i = 0; i < 9; ++i) {
    stage.AddCluster(fmt::format("h{}", i), 3);
    flags.insert(flags.end(), {"--member", fmt::format("h{}={}", i, kubeconfig)});
  }
  stage.AddDeployment("web");
  stage.AddBinding("web", 3, R"({"clusterAffinity":{"clusterNames":["h8"]}})");
  RunningController controller(server, flags);
  CHECK_STANDING("web", "Success h8:3");
  const std::string unread = "cluster h8: judged by its summary: its nodes are still being read";
  CHECK(Mentions(stage.Message("web"), unread));
  CHECK(controller.Said(unread));

  // The summary of z has room for four, and its node for two.
  int probes = 0;
  CHECK(Await([&] {
    const std::string name = fmt::format("probe-{}", probes++);
    stage.AddBinding(name, 3, R"({"clusterAffinity":{"clusterNames":["z"]}})");
    const bool answered = Await([&] { return !stage.Standing(name).empty(); });
    const bool by_nodes = stage.Standing(name) == "Unschedulable" &&
                          !Mentions(stage.Message(name), "cluster z: judged by its summary");
    server.Delete(stage.Path(name));
    return answered && by_nodes;
  }));
  CHECK_FALSE(controller.Said("cluster h0: judged by its summary: cannot read"));
}

TEST_CASE("The controller passes over a binding that is nested too deeply", "[controller]") {
  ApiServer& server = Shared();
  ControllerStage stage(server, "nested");
  stage.AddCluster("a", 9);
  const auto nest = [&](const std::string& name) {
    server.Patch(stage.Path(name) + "/status",
                 fmt::format(R"({{"status":{{"extra":{}{}}}}})", std::string(200, '['),
                             std::string(200, ']')));
  };
  stage.AddBinding("listed", 1);
  nest("listed");
  stage.AddBinding("watched", 1);
  RunningController controller(server, {"--summaries-only"});
  CHECK_STANDING("watched", "Success a:1");
  CHECK(controller.Said("passed over ResourceBinding nested/listed: nested more than 100 levels"));

  nest("watched");
  stage.AddBinding("later", 2);
  CHECK_STANDING("later", "Success a:2");
  CHECK(controller.Said("passed over ResourceBinding nested/watched: nested more than 100 levels"));
  server.Patch(stage.Path("listed") + "/status", R"({"status":{"extra":null}})");
  CHECK_STANDING("listed", "Success a:1");
}

TEST_CASE("A Cluster that cannot be read keeps its workloads, and gets no more", "[controller]") {
  ApiServer& server = Shared();
  ControllerStage stage(server, "unreadable");
  for (const char* name : {"a", "b"}) {
    stage.AddCluster(name, 9);
    server.Patch(ControllerStage::ClusterPath(name), R"({"metadata":{"labels":{"env":"prod"}}})");
  }
  const std::string field = GENERATE(std::string(R"("taints":3)"),
                                     R"("extra":)" + std::string(200, '[') + std::string(200, ']'));
  server.Patch(ControllerStage::ClusterPath("b"), fmt::format(R"({{"spec":{{{}}}}})", field));
  const std::string prod =
      R"({"clusterAffinity":{"labelSelector":{"matchLabels":{"env":"prod"}}}})";
  stage.AddBinding("old", 2, prod, ControllerStage::On("a:2 b:2"));
  stage.AddBinding("new", 2, prod);
  RunningController controller(server, {"--summaries-only"});
  CHECK_STANDING("old", "Success a:2 b:2");
  CHECK_STANDING("new", "Success a:2");
  CHECK(controller.Said("passed over Cluster b: "));
  CHECK(Mentions(stage.Message("old"), "its Cluster cannot be read"));
}

TEST_CASE("The controller gives back the room of a refused write, and says who refused",
          "[controller]") {
  ApiServer& server = Shared();
  ControllerStage stage(server, "refusal");
  stage.AddCluster("a", 3);
  stage.AddBinding("greedy", 3, ControllerStage::kDivided,
                   R"("schedulerName":"placement","schedulePriority":{"priority":9})");
  const std::string admission = "/apis/admissionregistration.k8s.io/v1/validating";
  const std::string rule =
      R"({apiGroups: [work.karmada.io], apiVersions: ["*"], resources: [resourcebindings], operations: [UPDATE]})";
  const std::string policy = stage.Add(admission + "admissionpolicies", fmt::format(R"(
metadata: {{name: freeze}}
spec:
  matchConstraints: {{resourceRules: [{}]}}
  validations: [{{expression: "object.metadata.name != 'greedy'", reason: Forbidden, message: frozen}}])",
                                                                                    rule));
  stage.Add(admission + "admissionpolicybindings",
            "{metadata: {name: freeze}, spec: {policyName: freeze, validationActions: [Deny]}}");
  REQUIRE(Await([&] { return RefusesEdit(server, stage.Path("greedy"), "frozen"); }));
  RunningController controller(server, {});
  CHECK_STANDING("greedy", "SchedulerError");
  CHECK(Mentions(stage.Message("greedy"), "frozen"));
  stage.AddBinding("modest", 2);
  CHECK_STANDING("modest", "Success a:2");

  const std::string& folder = server.folder().path();
  const Process webhook(
      {PLACEMENT_PYTHON, PLACEMENT_SOURCE_DIR "/tests/live/quota_webhook.py", folder},
      folder + "/webhook.log");
  Process authority({"base64", "--wrap=0", folder + "/ca.crt"}, folder + "/ca.base64");
  REQUIRE(authority.Wait() == 0);
  REQUIRE(Await([&] { return webhook.output().ends_with('\n'); }));
  const std::string quota =
      stage.Add(admission + "webhookconfigurations",
                fmt::format(R"(
metadata: {{name: quota}}
webhooks:
- name: quota.karmada.test
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {{url: "https://127.0.0.1:{}", caBundle: "{}"}}
  namespaceSelector: {{matchLabels: {{kubernetes.io/metadata.name: refusal}}}}
  rules: [{}])",
                            std::stoi(webhook.output()), authority.output(), rule));
  server.Delete(policy);
  REQUIRE(Await([&] { return RefusesEdit(server, stage.Path("greedy"), "over quota"); }));
  stage.SetRoom("a", 5);
  CHECK_STANDING("greedy", "QuotaExceeded");
  CHECK(Mentions(stage.Message("greedy"), "over quota"));
  server.Delete(quota);
  CHECK_STANDING("greedy", "Success a:3");
}

}  // namespace
}  // namespace placement::testing
