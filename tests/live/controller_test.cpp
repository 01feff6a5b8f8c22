#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <string>

#include "tests/live/controller_stage.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

TEST_CASE("The controller writes placements, conditions and events", "[controller]") {
  ApiServer& server = Shared();
  ControllerStage stage(server, "writes");
  stage.AddCluster("a", 4);
  stage.AddCluster("b", 2);
  stage.AddDeployment("web");
  stage.AddBinding("late", 5);
  stage.AddBinding("web", 3, ControllerStage::kDivided,
                   R"("schedulerName":"placement","schedulePriority":{"priority":9})");
  stage.AddBinding("theirs", 1, "{}", R"("schedulerName":"")");
  stage.AddBinding("paused", 1, "{}",
                   R"("schedulerName":"placement","suspension":{"scheduling":true})");
  stage.AddBinding("typo", 1, R"({"clusterAfinity":{"clusterNames":["a"]}})");
  server.Patch(stage.Path("web") + "/status",
               R"({"status":{"conditions":[{"type":"FullyApplied","status":"False"}]}})");
  RunningController controller(server, {"--summaries-only"});

  CHECK_STANDING("web", "Success a:2 b:1");
  CHECK(FieldOf(server.Get(stage.Path("web")), "status.conditions.1.type") == "FullyApplied");
  CHECK(stage.Message("web") == "Binding has been scheduled successfully.");
  CHECK_FALSE(stage.Field("web", "status.lastScheduledTime").empty());
  CHECK(Mentions(server.Get(stage.Path("web")),
                 R"("policy.karmada.io/applied-placement":"{\"replicaScheduling\":{)"));
  CHECK_STANDING("late", "Unschedulable");
  CHECK_STANDING("typo", "SchedulerError");
  CHECK(Mentions(stage.Message("typo"), "clusterAfinity"));
  for (const char* event :
       {"Normal ScheduleBindingSucceed ResourceBinding web: Binding has been scheduled "
        "successfully. Result: {a:2, b:1}\n",
        "Normal ScheduleBindingSucceed Deployment web",
        "Warning ScheduleBindingFailed ResourceBinding late"})
    CHECK(Await([&] { return Mentions(stage.Events(), event); }));
  CHECK(controller.Probe("/readyz") == 200);
  CHECK(controller.Metric("scheduled_total") == 1);

  // A mistyped selector takes nothing down, and undoing it moves nothing.
  server.Patch(stage.Path("web"),
               R"({"spec":{"placement":{"clusterAffinity":{"clusterNames":["z"]}}}})");
  CHECK_STANDING("web", "NoClusterFit a:2 b:1");
  server.Patch(stage.Path("web"), R"({"spec":{"placement":{"clusterAffinity":null}}})");
  CHECK_STANDING("web", "Success a:2 b:1");

  server.Patch(stage.Path("web"), R"({"metadata":{"annotations":{"placement/rules":
      "replicaLimits: [{targetCluster: {clusterNames: [a]}, max: 1}]"}}})");
  CHECK_STANDING("web", "Success a:1 b:2");

  server.Delete(stage.Path("web"));
  CHECK_STANDING("late", "Success a:3 b:2");
  CHECK(Mentions(stage.Message("late"), "Warning: "));

  stage.AddBinding("groups", 1, R"({"clusterAffinities":[{"affinityName":"first",
      "clusterNames":["b"]},{"affinityName":"second","clusterNames":["a"]}]})");
  CHECK_STANDING("groups", "Success a:1");
  CHECK(stage.Field("groups", "status.schedulerObservingAffinityName") == "second");
  stage.AddBinding("copies", 2, "{}");
  CHECK_STANDING("copies", "Unschedulable");
  stage.SetRoom("b", 5);
  CHECK_STANDING("copies", "Success b:2");
  stage.AddCluster("c", 2);
  CHECK_STANDING("copies", "Success b:2 c:2");

  // The clock that asks is ahead of the controller's.
  server.Patch(stage.Path("groups"),
               R"({"spec":{"rescheduleTriggeredAt":"2999-01-01T00:00:00Z"}})");
  CHECK_STANDING("groups", "Success b:1");
  CHECK(stage.Field("groups", "status.lastScheduledTime") == "2999-01-01T00:00:00Z");

  const std::string role = "/apis/work.karmada.io/v1alpha2/clusterresourcebindings";
  server.Create(role, R"({"apiVersion":"work.karmada.io/v1alpha2","kind":"ClusterResourceBinding",
      "metadata":{"name":"role"},"spec":{"schedulerName":"placement","placement":{},
      "resource":{"apiVersion":"rbac.authorization.k8s.io/v1","kind":"ClusterRole","name":"r"}}})");
  CHECK(Await([&] {
    return FieldOf(server.Get(role + "/role"), "status.schedulerObservedGeneration") == "2";
  }));
  CHECK(FieldOf(server.Delete(role + "/role"), "status") == "Success");

  CHECK(stage.Standing("theirs").empty());
  CHECK(stage.Standing("paused").empty());
  controller.process().Signal(SIGTERM);
  CHECK(controller.process().Wait() == 0);
  CHECK(FieldOf(server.Get(ControllerStage::kLease), "spec.holderIdentity").empty());
  INFO(controller.process().output());
  CHECK_FALSE(controller.Said("Forbidden"));
  CHECK_FALSE(controller.Said("losing events"));
}

TEST_CASE("The controller follows the rules on a binding's policy", "[controller]") {
  ApiServer& server = Shared();
  ControllerStage stage(server, "rules");
  stage.AddCluster("a", 40);
  stage.AddCluster("b", 4);
  const std::string policies =
      "/apis/policy.karmada.io/v1alpha1/namespaces/rules/propagationpolicies";
  const auto annotate = [&](const std::string& path, std::string_view key, std::string_view text) {
    server.Patch(path, fmt::format(R"({{"metadata":{{"annotations":{{"{}":"{}"}}}}}})", key, text));
  };
  const auto cap = [&](const std::string& path, int most) {
    annotate(
        path, "placement/rules",
        fmt::format("replicaLimits: [{{targetCluster: {{clusterNames: [a]}}, max: {}}}]", most));
  };
  const auto said = [&](std::string_view text) { return Mentions(stage.Message("web"), text); };
  server.Create(policies,
                "{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, "
                "metadata: {name: front}}");
  cap(policies + "/front", 2);
  stage.AddBinding("web", 4);
  annotate(stage.Path("web"), "propagationpolicy.karmada.io/name", "front");
  RunningController controller(server, {"--summaries-only"});
  CHECK_STANDING("web", "Success a:2 b:2");
  CHECK(controller.Metric("scheduled_total") == 1);

  cap(policies + "/front", 1);
  CHECK_STANDING("web", "Success a:1 b:3");
  annotate(policies + "/front", "placement/rules", "replicaLimit: []");
  CHECK_STANDING("web", "SchedulerError a:1 b:3");
  CHECK(said(R"(its policy "front": annotation placement/rules: replicaLimit: unknown field)"));
  cap(stage.Path("web"), 0);
  CHECK_STANDING("web", "Success b:4");
  CHECK(said(R"(annotation placement/rules is used in place of the one on its policy "front")"));
}

TEST_CASE("The controller takes over from Karmada's scheduler", "[controller]") {
  ApiServer& server = Shared();
  ControllerStage stage(server, "takeover");
  stage.AddCluster("a", 9);
  stage.AddCluster("b", 1);
  for (const char* name : {"done", "half"}) {
    stage.AddBinding(name, 1, ControllerStage::kDivided,
                     R"("clusters":[{"name":"b","replicas":1}])");
    server.Patch(stage.Path(name), fmt::format(R"({{"metadata":{{"annotations":{{
        "policy.karmada.io/applied-placement":{:?}}}}}}})",
                                               std::string_view(ControllerStage::kDivided)));
  }
  const std::string done = server.Patch(stage.Path("done") + "/status", R"({"status":{
      "schedulerObservedGeneration":1,
      "conditions":[{"type":"Scheduled","status":"True","reason":"Success"}]}})");
  stage.AddBinding("new", 1, ControllerStage::kDivided, R"("schedulerName":"default-scheduler")");

  const std::string lease =
      stage.Add("/apis/coordination.k8s.io/v1/namespaces/karmada-system/leases",
                "{metadata: {name: karmada-scheduler}, spec: {holderIdentity: theirs, "
                "leaseDurationSeconds: 600}}");
  RunningController controller(
      server, {"--scheduler-name", "default-scheduler", "--lease-name", "placement-placement"});
  REQUIRE(Await([&] { return controller.Said("writing nothing") && controller.Said("leading"); }));
  CHECK(controller.Metric("yielding") == 1);
  CHECK(stage.Standing("new").empty());
  server.Patch(lease, R"({"spec":{"leaseDurationSeconds":1}})");
  CHECK_STANDING("half", "Success b:1");
  CHECK_STANDING("new", "Success a:1");
  CHECK(controller.Metric("scheduled_total") == 1);
  CHECK(server.Get(stage.Path("done")) == done);
  // The proxy is only missing, which the server would not say to one who may not use it.
  CHECK(Mentions(stage.Message("new"), "judged by its summary"));
  CHECK_FALSE(controller.Said("Forbidden"));
  CHECK(controller.Metric("unread_members") == 2);
  CHECK(Await([&] {
    return Mentions(server.Get("/api/v1/namespaces/default/events"), "MemberUnreadable");
  }));
}

TEST_CASE("A field of a newer Karmada fails only the bindings that set it", "[controller]") {
  ControllerStage stage(Shared(), "newer");
  stage.AddCluster("a", 9);
  stage.AddBinding("empty", 1, R"({"spreadPolicy":{}})");
  stage.AddBinding("set", 2, R"({"clusterAffinity":{"tiers":["gold"]}})",
                   ControllerStage::On("a:1"));
  RunningController controller(Shared(), {"--summaries-only"});
  CHECK_STANDING("empty", "Success a:1");
  CHECK_STANDING("set", "SchedulerError a:1");
  CHECK(Mentions(stage.Message("set"), "spec.placement.clusterAffinity.tiers is set"));
}

TEST_CASE("A shadow reports differences and writes nothing", "[controller]") {
  ApiServer& server = Shared();
  ControllerStage stage(server, "shadow");
  stage.AddCluster("a", 4);
  stage.AddCluster("b", 0);
  stage.AddBinding("ours", 1);
  RunningController shadow(server, {"--shadow"});
  REQUIRE(Await([&] { return shadow.Said("shadowing"); }));
  const auto answer = [&](const std::string& name, const char* cluster) {
    stage.AddBinding(name, 2, ControllerStage::kDivided, R"("schedulerName":"")");
    const int before = shadow.Metric("compared_total");
    server.Patch(
        stage.Path(name),
        fmt::format(R"({{"spec":{{"clusters":[{{"name":"{}","replicas":2}}]}}}})", cluster));
    const std::string stored = server.Patch(stage.Path(name) + "/status", R"({"status":{
        "schedulerObservedGeneration":2,"conditions":[{"type":"Scheduled","status":"True"}]}})");
    CHECK(Await([&] { return shadow.Metric("compared_total") > before; }));
    CHECK(server.Get(stage.Path(name)) == stored);
  };
  answer("same", "a");
  answer("unlike", "b");
  INFO(shadow.process().output());
  CHECK(shadow.Said(R"("name":"unlike","generation":2,"scheduler":"default-scheduler","before":[],)"
                    R"("theirs":[{"name":"b","replicas":2}],"ours":[{"name":"a","replicas":2}])"));
  CHECK(shadow.Said("it adds 2 replicas to b, which has room for 0"));
  CHECK(shadow.Metric("differences_total") == 1);
  shadow.process().Signal(SIGTERM);
  CHECK(shadow.process().Wait() == 0);
  CHECK(stage.Standing("ours").empty());
  CHECK(stage.Events().empty());
  CHECK(server.client()->Send({.path = ControllerStage::kLease})->status == 404);
}

TEST_CASE("The controller decides again when a binding changes under its write", "[controller]") {
  ApiServer& server = Shared();
  ControllerStage stage(server, "conflict");
  stage.AddCluster("a", 16);
  for (int i = 0; i < 8; ++i) stage.AddBinding(fmt::format("web-{}", i), 1);
  // At this rate the last write is more than a second behind its decision.
  RunningController controller(server, {"--write-rate", "12", "--writers", "1"});
  REQUIRE(Await([&] { return controller.Metric("scheduled_total") == 8; }));
  server.Patch(stage.Path("web-7"), R"({"spec":{"replicas":9}})");
  CHECK_STANDING("web-7", "Success a:9");
  CHECK(controller.Metric("conflicts_total") == 1);
  CHECK(stage.Field("web-7", "metadata.generation") == "3");
}

TEST_CASE("A standby finishes the burst of a leader that was killed", "[controller]") {
  ApiServer& server = Shared();
  ControllerStage stage(server, "failover");
  stage.AddCluster("a", 70);
  const std::string member = stage.AddMember("b", 3, 10);
  RunningController first(server,
                          {"--member", member, "--lease-duration", "4s", "--write-rate", "50"});
  REQUIRE(Await([&] { return first.Said("leading"); }));
  RunningController second(server, {"--member", member, "--lease-duration", "4s"});
  REQUIRE(Await([&] { return second.Said("standing by"); }));
  InParallel(120, [&](int i) { stage.AddBinding(fmt::format("web-{}", i), 1); });
  REQUIRE(Await([&] { return first.Metric("written_total") >= 10; }));
  CHECK(second.Metric("leading") == 0);
  first.process().Signal(SIGKILL);
  first.process().Wait();

  // A second generation is the one write that placed it.
  const auto count = [&](const char* standing) {
    return std::ranges::count(stage.Standings(), standing);
  };
  CHECK(count(" @1") > 20);
  CHECK(Await([&] {
    return second.Metric("written_total") > 0 && second.Metric("writing") == 0 && count(" @1") == 0;
  }));
  INFO(second.process().output());
  CHECK(count("Success a:1 @2") == 70);
  CHECK(count("Success b:1 @2") == 30);
  CHECK(count("Unschedulable @1") == 20);
  CHECK_FALSE(second.Said("Forbidden"));

  server.Patch(ControllerStage::kLease, R"({"spec":{"holderIdentity":"another"}})");
  CHECK(second.process().Wait() == 1);
  CHECK(second.Said("lost the lease"));
}

TEST_CASE("The controller waits out a stale, restarted server and a compacted watch",
          "[controller]") {
  ApiServer& server = Shared();
  ControllerStage stage(server, "restart");
  stage.AddCluster("a", 6);
  stage.AddBinding("old", 3);
  RunningController controller(
      server, {"--lease-duration", "5m", "--stale-after", "1s", "--write-rate", "5"});
  CHECK_STANDING("old", "Success a:3");
  stage.AddBinding("cut-off", 3);
  REQUIRE(Await([&] { return controller.Metric("scheduled_total") == 2; }));
  // Watches that have begun outlast this, and those that follow the restart do not.
  const std::string role = "/apis/rbac.authorization.k8s.io/v1/clusterroles/placement-reader";
  const auto let_read = [&](std::string_view resource) {
    const std::string patch = fmt::format(
        R"([{{"op": "replace", "path": "/rules/0/resources/0", "value": "{}"}}])", resource);
    REQUIRE(server.client()
                ->Send({.method = "PATCH",
                        .path = role,
                        .query = {{"fieldManager", "test"}},
                        .body = patch,
                        .content_type = "application/json-patch+json"})
                ->ok());
  };
  let_read("nothing");
  server.Stop();
  CHECK(Await([&] { return controller.Probe("/readyz") == 503; }));

  // It misses a deletion, and the history that its watches would resume from is lost.
  controller.process().Signal(SIGSTOP);
  server.Compact();
  server.Start();
  server.Delete(stage.Path("old"));
  stage.AddBinding("new", 3);
  controller.process().Signal(SIGCONT);

  // It hears of bindings again, but the Clusters are stale.
  stage.AddBinding("unreadable", -1);
  REQUIRE(Await([&] { return controller.Said("restart/unreadable"); }));
  CHECK_FALSE(Await([&] { return !stage.Standing("new").empty(); }, std::chrono::seconds(1)));
  CHECK(controller.Metric("scheduled_total") == 2);
  CHECK(controller.Probe("/readyz") == 503);
  let_read("clusters");
  CHECK_STANDING("new", "Success a:3");
  CHECK_STANDING("cut-off", "Success a:3");
  stage.AddBinding("extra", 1);
  CHECK_STANDING("extra", "Unschedulable");
}

}  // namespace
}  // namespace placement::testing
