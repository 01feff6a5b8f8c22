// What the controller does to workloads that already run.

#include <fmt/format.h>

#include <csignal>
#include <string>

#include "tests/live/controller_stage.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

constexpr const char* kEqualShares =
    R"({"replicaScheduling":{"replicaSchedulingType":"Divided","replicaDivisionPreference":"Weighted"}})";

void Scale(const ControllerStage& stage, const std::string& binding, int replicas) {
  Shared().Patch(stage.Path(binding), fmt::format(R"({{"spec":{{"replicas":{}}}}})", replicas));
}

// Returns once the controller has answered a binding that came after all else. It takes no room.
void AwaitTurn(const ControllerStage& stage) {
  static int count = 0;
  const std::string name = fmt::format("turn-{}", count++);
  stage.AddBinding(name, 1, R"({"clusterAffinity":{"clusterNames":["nowhere"]}})",
                   R"("schedulerName":"placement","schedulePriority":{"priority":-1})");
  REQUIRE(stage.AwaitStanding(name, "NoClusterFit") == "NoClusterFit");
}

TEST_CASE("A takeover leaves a workload of zero replicas on its clusters", "[controller]") {
  ApiServer& server = Shared();
  ControllerStage stage(server, "zero");
  stage.AddCluster("a", 9);
  stage.AddCluster("b", 9);
  stage.AddPlaced("copies", 0, "{}", "a:0 b:0");
  stage.AddPlaced("shares", 0, kEqualShares, "a:0 b:0");
  stage.AddPlaced("shrinks", 3, kEqualShares, "a:2 b:1");
  RunningController controller(server, {"--summaries-only"});
  AwaitTurn(stage);
  for (const char* name : {"copies", "shares"}) {
    CHECK(stage.Standing(name) == "Success a:0 b:0");
    CHECK(stage.Field(name, "metadata.generation") == "1");
  }
  Scale(stage, "shrinks", 0);
  CHECK_STANDING("shrinks", "Success a:0 b:0");
}

TEST_CASE("A cluster that is down keeps its replicas, and gets no more", "[controller]") {
  ApiServer& server = Shared();
  ControllerStage stage(server, "down");
  stage.AddCluster("a", 50);
  stage.AddCluster("b", 50);
  server.Patch(ControllerStage::ClusterPath("b") + "/status",
               R"({"status":{"conditions":[{"type":"Ready","status":"False"}]}})");
  stage.AddPlaced("web", 14, kEqualShares, "a:7 b:7");
  RunningController controller(server, {"--summaries-only"});
  Scale(stage, "web", 22);
  CHECK_STANDING("web", "Success a:15 b:7");
}

TEST_CASE("A Duplicated workload grows in each cluster as far as it fits", "[controller]") {
  ApiServer& server = Shared();
  ControllerStage stage(server, "copies");
  stage.AddCluster("a", 100);
  stage.AddCluster("b", 1);
  stage.AddPlaced("web", 2, "{}", "a:2 b:2");
  RunningController controller(server, {"--summaries-only"});
  Scale(stage, "web", 5);
  CHECK_STANDING("web", "Unschedulable a:5 b:3");
  CHECK(
      Mentions(stage.Message("web"), "Placed 2 replicas short of 5 in each cluster: {a:5, b:3}."));
  stage.SetRoom("b", 3);
  CHECK_STANDING("web", "Success a:5 b:5");
}

TEST_CASE("After a loss a workload gets the room that there is, and the rest later",
          "[controller]") {
  ApiServer& server = Shared();
  ControllerStage stage(server, "loss");
  stage.AddCluster("a", 0);
  stage.AddCluster("b", 4);
  stage.AddPlaced("web", 6, ControllerStage::kDivided, "a:6");
  {
    RunningController controller(server, {"--summaries-only"});
    AwaitTurn(stage);
    server.Delete(ControllerStage::ClusterPath("a"));
    CHECK_STANDING("web", "Unschedulable b:4");
    CHECK(Mentions(stage.Message("web"), "Placed 4 of 6 replicas, 2 short: {b:4}."));
    // Karmada must not take it for settled.
    CHECK(stage.Field("web", "status.schedulerObservedGeneration") == "1");
    CHECK(stage.Field("web", "metadata.generation") == "2");

    // Its room is held, and trying again writes nothing.
    const std::string written = server.Get(stage.Path("web"));
    stage.AddBinding("other", 1);
    CHECK_STANDING("other", "Unschedulable");
    server.Delete(stage.Path("other"));
    AwaitTurn(stage);
    CHECK(server.Get(stage.Path("web")) == written);
    controller.process().Signal(SIGTERM);
    CHECK(controller.process().Wait() == 0);
  }
  RunningController controller(server, {"--summaries-only"});
  stage.SetRoom("b", 5);
  CHECK_STANDING("web", "Unschedulable b:5");
  stage.SetRoom("b", 6);
  CHECK_STANDING("web", "Success b:6");
  CHECK_FALSE(Mentions(server.Get(stage.Path("web")), R"("placement/partial")"));
}

TEST_CASE("Scaling down succeeds although it cannot keep minGroups", "[controller]") {
  ApiServer& server = Shared();
  ControllerStage stage(server, "down-to-one");
  stage.AddCluster("a", 9);
  stage.AddCluster("b", 9);
  std::string placement = ControllerStage::kDivided;
  placement.insert(
      1, R"("spreadConstraints":[{"spreadByField":"cluster","minGroups":2,"maxGroups":2}],)");
  stage.AddPlaced("web", 10, placement, "a:9 b:1");
  RunningController controller(server, {"--summaries-only"});
  Scale(stage, "web", 1);
  CHECK_STANDING("web", "Success a:1");
}

TEST_CASE("A binding that fails still lets go of a cluster that must be left", "[controller]") {
  ApiServer& server = Shared();
  ControllerStage stage(server, "unjoin");
  stage.AddCluster("a", 0);
  stage.AddCluster("b", 0);
  stage.AddPlaced("both", 4, ControllerStage::kDivided, "a:2 b:2");
  stage.AddPlaced("only", 2, R"({"clusterAffinity":{"clusterNames":["b"]}})", "b:2");
  stage.AddPlaced("secret", 1, R"({"clusterAffinity":{"clusterNames":["a"]}})", "a:1");
  RunningController controller(server, {"--summaries-only"});

  const std::string cluster = ControllerStage::ClusterPath("b");
  server.Patch(cluster, R"({"metadata":{"finalizers":["karmada.io/cluster-controller"]}})");
  server.Delete(cluster);
  const std::string both = stage.AwaitStanding("both", "Unschedulable a:2");
  const std::string only = stage.AwaitStanding("only", "NoClusterFit");
  server.Patch(cluster, R"({"metadata":{"finalizers":null}})");
  CHECK(both == "Unschedulable a:2");
  CHECK(only == "NoClusterFit");

  server.Patch(stage.Path("secret"),
               R"({"spec":{"placement":{"clusterAffinity":{"exclude":["a"]}}}})");
  CHECK_STANDING("secret", "NoClusterFit");
}

TEST_CASE("A new leader holds no room for finished Jobs, and writes to no follower",
          "[controller]") {
  ApiServer& server = Shared();
  ControllerStage stage(server, "finished");
  const std::string member = stage.AddMember("a", 1, 4);
  stage.Add("/apis/batch/v1/namespaces/finished/jobs", R"(
metadata: {name: report}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: report, resources: {requests: {cpu: "1"}}}])");
  stage.AddPlaced("report", 3, ControllerStage::kDivided, "a:3");
  server.Patch(stage.Path("report"),
               R"({"spec":{"resource":{"apiVersion":"batch/v1","kind":"Job"}}})");
  const auto report = [&](const char* conditions) {
    server.Patch(stage.Path("report") + "/status", fmt::format(R"({{"status":{{"aggregatedStatus":[
        {{"clusterName":"a","applied":true,"status":{{"conditions":[{}]}}}}]}}}})",
                                                               conditions));
  };
  constexpr const char* kComplete = R"({"type":"Complete","status":"True"})";
  report("");
  const std::string follower = stage.AddBinding(
      "follower", 0, "null",
      R"("schedulerName":"placement","requiredBy":[{"name":"report","clusters":[{"name":"a"}]}])");
  const std::string paused = stage.AddBinding(
      "paused", 2, "{}", ControllerStage::On("gone:1") + R"(,"suspension":{"scheduling":true})");
  stage.AddBinding("first", 2);
  {
    RunningController controller(server, {"--member", member});
    CHECK_STANDING("first", "Unschedulable");
    report(kComplete);
    CHECK_STANDING("first", "Success a:2");
    controller.process().Signal(SIGTERM);
    CHECK(controller.process().Wait() == 0);
  }
  stage.AddBinding("second", 2);
  RunningController controller(server, {"--member", member});
  CHECK_STANDING("second", "Success a:2");
  CHECK_STANDING("report", "Success a:3");
  CHECK(server.Get(stage.Path("follower")) == follower);
  CHECK(server.Get(stage.Path("paused")) == paused);
}

TEST_CASE("Replicas whose pods stay unschedulable move, once", "[controller]") {
  ApiServer& server = Shared();
  ControllerStage stage(server, "stuck");
  const std::string member = stage.AddMember("a", 1, 2);
  stage.AddCluster("b", 9);
  stage.AddDeployment("web");
  stage.AddPlaced("web", 3, ControllerStage::kDivided, "a:3");
  stage.AddPod("web-0", "a-0");
  stage.AddPod("other-0", "a-0");
  stage.AddPod("web-1", "");
  stage.AddPod("web-2", "");
  RunningController controller(server, {"--member", member, "--unschedulable-for", "1s"});
  CHECK_STANDING("web", "Success a:1 b:2");
  // The member has yet to delete the pending pods.
  AwaitTurn(stage);
  CHECK(stage.Field("web", "metadata.generation") == "2");
}

TEST_CASE("A binding whose room is taken before its pods arrive is decided again", "[controller]") {
  ApiServer& server = Shared();
  ControllerStage stage(server, "displaced");
  const std::string member = stage.AddMember("a", 1, 1);
  stage.AddDeployment("web");
  stage.AddBinding("web", 1);
  RunningController controller(server, {"--member", member});
  CHECK_STANDING("web", "Success a:1");
  stage.AddCluster("b", 9);
  AwaitTurn(stage);
  stage.AddPod("other-0", "a-0");
  CHECK_STANDING("web", "Success b:1");
}

TEST_CASE("A changed template is given room anew", "[controller]") {
  ApiServer& server = Shared();
  ControllerStage stage(server, "template");
  const std::string member = stage.AddMember("a", 1, 4);
  stage.AddCluster("b", 0);
  stage.AddDeployment("web");
  stage.AddPlaced("web", 2, ControllerStage::kDivided, "a:2");
  stage.AddPod("web-0", "a-0");
  stage.AddPod("web-1", "a-0");
  RunningController controller(server, {"--member", member});
  AwaitTurn(stage);
  server.Patch("/apis/apps/v1/namespaces/template/deployments/web", R"({"spec":{"template":{"spec":
      {"containers":[{"name":"app","image":"app","resources":{"requests":{"cpu":"3"}}}]}}}})");
  CHECK_STANDING("web", "Unschedulable a:2");
  stage.SetRoom("b", 3);
  CHECK_STANDING("web", "Success a:1 b:1");
}

TEST_CASE("A shadow reports the partial placement that the controller would write",
          "[controller]") {
  ApiServer& server = Shared();
  ControllerStage stage(server, "shadow-partial");
  stage.AddCluster("a", 2);
  stage.AddPlaced("web", 2, ControllerStage::kDivided, "a:2");
  RunningController shadow(server, {"--shadow"});
  REQUIRE(Await([&] { return shadow.Metric("compared_total") == 1; }));
  Scale(stage, "web", 6);
  server.Patch(stage.Path("web") + "/status", R"({"status":{
      "conditions":[{"type":"Scheduled","status":"False","reason":"Unschedulable"}]}})");
  CHECK(Await([&] { return shadow.Metric("compared_total") == 2; }));
  INFO(shadow.process().output());
  CHECK(shadow.Said(R"("theirs":[{"name":"a","replicas":2}],"ours":[{"name":"a","replicas":4}])"));
  CHECK(shadow.Said("where this engine would place some of the replicas"));
}

}  // namespace
}  // namespace placement::testing
