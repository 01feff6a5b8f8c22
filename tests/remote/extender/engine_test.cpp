#include <chrono>
#include <string>
#include <vector>

#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "placement/testing/scheduler_fixture.hpp"
#include "tests/remote/extender/helpers.hpp"
#include "tests/remote/extender/loopback_server.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using testing::AssessmentOf;
using testing::Fixture;
using testing::NodeShares;
using testing::TestCluster;
using testing::TestNode;
using testing::TestPod;
using testing::TestRequest;
using Strings = std::vector<std::string>;

Profile ProfileWith(const HttpExtenderOptions& options) {
  Profile profile = DefaultProfile();
  profile.extenders = {Connect(options)};
  return profile;
}

ChangeBatch ThreeNodes() {
  return {TestCluster("eu"), TestNode("eu", "a"), TestNode("eu", "b"), TestNode("eu", "c")};
}

// The plugins give n1 150 and n2 180.
Decision DecideWithScores(const LoopbackServer::Reply& reply) {
  LoopbackServer server;
  server.On("prioritize", reply);
  Profile profile =
      ProfileWith({.url_prefix = server.url(), .prioritize_verb = "prioritize", .weight = 2});
  profile.node_scorers = {{"NodeResourcesFit", 3}};
  const auto node = [](const char* name, const char* amount) {
    return TestNode("eu", name).Allocatable({{"cpu", amount}, {"memory", amount}}).Build();
  };
  const Fixture fleet(profile, {TestCluster("eu"), node("n1", "4"), node("n2", "5")});
  return fleet.Explain(TestRequest(1).Requests({{"cpu", "2"}, {"memory", "2"}}));
}

TEST_CASE("An extender's score counts ten times its weight", "[http]") {
  const Decision decision = DecideWithScores(
      {R"([{"host":"n1","score":8},{"Host":"n2","Score":5},{"Host":"z","Score":9}])"});
  CHECK(NodeShares(decision) == "n1:1");
  CHECK(AssessmentOf(decision, "eu", "n1").score == 310);
  CHECK(AssessmentOf(decision, "eu", "n2").score == 280);
  CHECK(decision.warnings.empty());
}

TEST_CASE("Failed scoring is a warning, even if the extender is not ignorable", "[http]") {
  struct Row {
    LoopbackServer::Reply reply;
    std::string warning;
  };
  const auto row = GENERATE(values<Row>({
      {{.body = R"([{"Host":"n1","Score":8}])", .status = 500}, "status 500"},
      {{R"([{"Host":"n1","Score":11}])"}, "score 11"},
      {{R"([{"Host":"n1","Score":8},{"Host":"n2","Score":-1}])"}, "score -1"},
      {{R"([{"Host":"n1","Score":4},{"Host":"n1","Score":4}])"}, "twice"},
  }));
  CAPTURE(row.warning);
  const Decision decision = DecideWithScores(row.reply);
  CHECK(NodeShares(decision) == "n2:1");
  CHECK(AssessmentOf(decision, "eu", "n1").score == 150);
  CHECK(AssessmentOf(decision, "eu", "n2").score == 180);
  REQUIRE(decision.warnings.size() == 1);
  CHECK_THAT(decision.warnings[0], ContainsSubstring(row.warning));
}

TEST_CASE("Replicas go only to the nodes that an extender passes", "[http]") {
  LoopbackServer server;
  const Fixture fleet(
      ProfileWith(
          {.url_prefix = server.url(), .filter_verb = "filter", .node_cache_capable = true}),
      ThreeNodes());
  server.On("filter", {R"({"NodeNames":["a"],"FailedNodes":{"b":"busy"},
                           "FailedAndUnresolvableNodes":{"c":"no device"}})"});
  CHECK(NodeShares(fleet.Decide(TestRequest(3))) == "a:3");
  CHECK(server.calls().size() == 1);

  const Decision decision = fleet.Explain(TestRequest(1));
  CHECK(AssessmentOf(decision, "eu", "b").rejected_by == server.url());
  CHECK(AssessmentOf(decision, "eu", "b").reasons == Strings{"busy"});
  CHECK(AssessmentOf(decision, "eu", "c").reasons == Strings{"no device"});

  server.On("filter", {"{}"});
  CHECK(NodeShares(fleet.Decide(TestRequest(1))) == "Unschedulable");
}

TEST_CASE("A failed filter ends the request unless the extender is ignorable", "[http]") {
  struct Row {
    LoopbackServer::Reply reply;
    std::string error;
    bool down = false;
  };
  const auto row = GENERATE(values<Row>({
      {{R"({"NodeNames":["z"]})"}, "\"z\""},
      {{R"({"Nodes":{"items":[{"metadata":{"name":"z"}}]}})"}, "\"z\""},
      {{.status = 503}, "status 503"},
      {{"oops"}, "not JSON"},
      {{R"({"NodeNames":7})"}, "expected an array"},
      {{.hangs = true}, "no reply within"},
      {{std::string(2000, ' ')}, "over 1000 bytes"},
      {{}, "cannot connect", true},
  }));
  const bool ignorable = GENERATE(false, true);
  CAPTURE(row.error, ignorable);
  LoopbackServer server;
  server.On("filter", row.reply);
  const Fixture fleet(
      ProfileWith({.url_prefix = row.down ? ClosedUrl() : server.url(),
                   .filter_verb = "filter",
                   .node_cache_capable = true,
                   .ignorable = ignorable,
                   .timeout = std::chrono::milliseconds(row.reply.hangs ? 50 : 5000),
                   .max_reply_bytes = 1000}),
      ThreeNodes());
  const Decision decision = fleet.Decide(TestRequest(3));
  if (ignorable) {
    CHECK(NodeShares(decision) == "a:1 b:1 c:1");
    REQUIRE(decision.warnings.size() == 1);
    CHECK_THAT(decision.warnings[0], ContainsSubstring(row.error));
  } else {
    REQUIRE(NodeShares(decision) == "ExtenderError");
    CHECK_THAT(decision.failure->message, ContainsSubstring(row.error));
  }
}

TEST_CASE("An extender hears only of the resources that it manages", "[http]") {
  LoopbackServer server;
  server.On("filter", {R"({"Nodes":{"items":[{"metadata":{"name":"c"}}]}})"});
  const Fixture fleet(ProfileWith({.url_prefix = server.url(),
                                   .filter_verb = "filter",
                                   .managed_resources = {{"example.com/fpga", true}}}),
                      ThreeNodes());
  CHECK(NodeShares(fleet.Decide(TestRequest(1))) == "a:1");
  CHECK(server.calls().empty());
  // No node has the resource, which is left to the extender.
  CHECK(NodeShares(fleet.Decide(TestRequest(1).Requests({{"example.com/fpga", "1"}}))) == "c:1");
  CHECK_THAT(server.calls().at(0).body, ContainsSubstring(R"("kubernetes.io/hostname":"b")"));
}

TEST_CASE("An extender chooses among the candidates for preemption", "[http]") {
  struct Row {
    std::string victims, outcome;
  };
  const auto row = GENERATE(values<Row>({
      {R"("b": {"Pods": [{"UID": "default/on-b"}]})", "b:1"},
      {"", "Unschedulable"},
      {R"("z": {"Pods": [{"UID": "default/on-b"}]})", "ExtenderError"},
      {R"("b": {"Pods": [{"UID": "default/on-a"}]})", "ExtenderError"},
      {R"("b": {"Pods": []})", "ExtenderError"},
  }));
  CAPTURE(row.victims);
  LoopbackServer server;
  server.On("preempt", {R"({"NodeNameToMetaVictims": {)" + row.victims + "}}"});
  Fixture fleet(ProfileWith({.url_prefix = server.url(), .preempt_verb = "preempt"}), ThreeNodes());
  for (const std::string node : {"a", "b", "c"}) {
    fleet.Apply({TestPod("eu", "on-" + node).On(node).Requests({{"cpu", "4"}})});
  }
  CHECK(NodeShares(fleet.Decide(TestRequest(1).Priority(10), {.preempt = true})) == row.outcome);
}

TEST_CASE("An extender binds a pod, and its failure counts even if it is ignorable", "[http]") {
  const bool fails = GENERATE(false, true);
  LoopbackServer server;
  server.On("bind", {fails ? R"({"Error": "gone"})" : "{}"});
  const Profile profile =
      ProfileWith({.url_prefix = server.url(), .bind_verb = "bind", .ignorable = true});
  const testing::SchedulerFixture scheduler(ThreeNodes(), {.engine = {.profile = profile}});
  Request pod = TestRequest(1);
  pod.workload = {"", "Pod", "default", "web"};
  const Ticket ticket = scheduler->Schedule(pod);
  CHECK(testing::PhaseOf(ticket) == (fails ? "Failed" : "Bound"));
  CHECK(NodeShares(ticket.decision) == (fails ? "BindFailed" : "a:1"));
  CHECK_THAT(server.calls().at(0).body, ContainsSubstring(R"("Node":"a")"));
}

}  // namespace
}  // namespace placement::testing
