// Extenders within the process. Those over HTTP differ only in how they are reached.

#include "placement/extender.hpp"

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "placement/plugin_args.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "placement/testing/scheduler_fixture.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using Strings = std::vector<std::string>;

Status Down() { return Status::Invalid("", "it is down"); }

// Gives set answers, and keeps what it was asked.
struct Scripted final : Extender {
  explicit Scripted(Traits traits) : own(std::move(traits)) {}

  const Traits& traits() const override { return own; }
  Result<FilterAnswer> Filter(const Question& question) const override {
    if (throws) throw std::runtime_error("it threw");
    asked.push_back(question.nodes);
    first_node = question.describe(0);
    return filtered;
  }
  Result<std::vector<NodeScore>> Prioritize(const Question& /*question*/) const override {
    return scores;
  }
  Result<VictimsByNode> Preempt(const Question& /*question*/,
                                const VictimsByNode& candidates) const override {
    offered = candidates;
    return victims;
  }
  Status Bind(const Target& target) const override {
    bound.push_back(target.request.workload.name + ' ' + target.cluster + '/' + target.node);
    return bind_status;
  }

  Traits own;
  bool throws = false;
  Result<FilterAnswer> filtered = Down();
  Result<std::vector<NodeScore>> scores = Down();
  Result<VictimsByNode> victims = Down();
  Status bind_status;

  mutable std::vector<Strings> asked;
  mutable Node first_node;
  mutable VictimsByNode offered;
  mutable Strings bound;
};

std::shared_ptr<Scripted> Make(Extender::Traits traits) {
  return std::make_shared<Scripted>(std::move(traits));
}

// Without scorers, so that nodes go by name.
Profile With(std::vector<std::shared_ptr<const Extender>> extenders) {
  Profile profile = DefaultProfile();
  profile.node_scorers.clear();
  profile.extenders = std::move(extenders);
  return profile;
}

ChangeBatch Nodes() {
  return {TestCluster("a"), TestNode("a", "n3"), TestNode("a", "n2"),
          TestNode("a", "n1").Label("disk", "ssd"), TestNode("a", "n0").Cordoned()};
}

TEST_CASE("Extenders filter the plugins' survivors in turn, the ignorable last", "[extenders]") {
  const auto lax = Make({.name = "lax", .filters = true, .ignorable = true});
  const auto strict = Make({.name = "strict", .filters = true});
  lax->filtered = Extender::FilterAnswer{{"n3"}};
  strict->filtered = Extender::FilterAnswer{{"n2", "n3"}, {{"n1", "busy"}}};
  const Fixture fleet(With({lax, strict}), Nodes());

  SECTION("each is asked once, however many replicas there are") {
    const Decision decision = fleet.Explain(TestRequest(3));
    CHECK(NodeShares(decision) == "n3:3");
    CHECK(RoomOf(decision, "a") == 4);
    CHECK(strict->asked == std::vector<Strings>{{"n1", "n2", "n3"}});
    CHECK(lax->asked == std::vector<Strings>{{"n2", "n3"}});
    CHECK(AssessmentOf(decision, "a", "n1").rejected_by == "strict");
    CHECK(AssessmentOf(decision, "a", "n1").reasons == Strings{"busy"});
    CHECK(AssessmentOf(decision, "a", "n2").rejected_by == "lax");
    CHECK(strict->first_node.labels.at("disk") == "ssd");
    CHECK(strict->first_node.allocatable.at("cpu") == ParseQuantity("4"));
  }
  SECTION("an empty answer leaves no node, and nothing to ask the next about") {
    strict->filtered = Extender::FilterAnswer{};
    CHECK(Shares(fleet.Decide(TestRequest(1))) == "Unschedulable");
    CHECK(lax->asked.empty());
  }
}

TEST_CASE("A failed filter ends the request, unless its extender is ignorable", "[extenders]") {
  const std::string fault = GENERATE("it is down", "it threw", "\"n0\"");
  const bool ignorable = GENERATE(false, true);
  CAPTURE(fault, ignorable);
  const auto extender = Make({.name = "faulty", .filters = true, .ignorable = ignorable});
  extender->throws = fault == "it threw";
  if (fault == "\"n0\"") extender->filtered = Extender::FilterAnswer{{"n2", "n0"}};

  const Decision decision = Fixture(With({extender}), Nodes()).Decide(TestRequest(1));
  REQUIRE(NodeShares(decision) == (ignorable ? "n1:1" : "ExtenderError"));
  REQUIRE(decision.warnings.size() == (ignorable ? 1U : 0U));
  CHECK_THAT(ignorable ? decision.warnings[0] : decision.failure->message,
             ContainsSubstring("faulty") && ContainsSubstring(fault));
}

TEST_CASE("An extender's scores count ten times their weight", "[extenders]") {
  using Scores = std::vector<Extender::NodeScore>;
  const auto heavy = Make({.name = "heavy", .prioritizes = true, .weight = 2});
  const auto light = Make({.name = "light", .prioritizes = true});
  heavy->scores = Scores{{"n2", 8}, {"n3", 5}, {"unknown", 10}};
  light->scores = Scores{{"n3", 3}};
  const Fixture fleet(With({heavy, light}), Nodes());

  SECTION("a node that is left out gets 0") {
    const Decision decision = fleet.Explain(TestRequest(1));
    CHECK(NodeShares(decision) == "n2:1");
    CHECK(AssessmentOf(decision, "a", "n1").score == 0);
    CHECK(AssessmentOf(decision, "a", "n2").score == 160);
    CHECK(AssessmentOf(decision, "a", "n3").score == 130);
  }
  SECTION("a failed or wrong answer is a warning, even if the extender is not ignorable") {
    const std::vector<Result<Scores>> answers = {
        Down(), Scores{{"n2", 11}}, Scores{{"n2", 8}, {"n1", -1}}, Scores{{"n2", 5}, {"n2", 5}}};
    for (const Result<Scores>& answer : answers) {
      heavy->scores = answer;
      const Decision decision = fleet.Decide(TestRequest(1));
      CHECK(NodeShares(decision) == "n3:1");
      REQUIRE(decision.warnings.size() == 1);
      CHECK_THAT(decision.warnings[0], ContainsSubstring("heavy"));
    }
  }
}

TEST_CASE("An extender hears only of its resources, which it may check alone", "[extenders]") {
  const auto extender = Make({.name = "fpga",
                              .filters = true,
                              .managed_resources = {"example.com/fpga"},
                              .ignored_resources = {"example.com/fpga"}});
  extender->filtered = Extender::FilterAnswer{{"n2"}};
  Profile profile = With({extender});
  profile.args["NodeResourcesFit"] = NodeResourcesFitArgs{.ignored_resources = {"example.com/key"}};
  const Fixture fleet(profile, Nodes());

  CHECK(NodeShares(fleet.Decide(TestRequest(1).Requests({{"example.com/key", "1"}}))) == "n1:1");
  CHECK(extender->asked.empty());
  CHECK(NodeShares(fleet.Decide(TestRequest(1).Requests({{"example.com/fpga", "1"}}))) == "n2:1");
  CHECK(Shares(fleet.Decide(TestRequest(1).Requests({{"example.com/gpu", "1"}}))) ==
        "Unschedulable");
  CHECK(extender->IsInterestedIn(
      {.init_containers = {{.limits = Resources({{"example.com/fpga", "1"}})}}}));
}

TEST_CASE("Extenders that cannot work together are refused", "[extenders]") {
  const auto error = [](const Profile& profile) {
    return Engine::Create({.profile = profile}).status().ToString();
  };
  CHECK_THAT(error(With({Make({.binds = true}), Make({.binds = true})})),
             ContainsSubstring("only one extender may bind"));
  CHECK_THAT(error(With({Make({.name = "x", .prioritizes = true, .weight = 0})})),
             ContainsSubstring("extender x: weight"));
}

TEST_CASE("An extender narrows the candidates of a preemption", "[extenders]") {
  const auto extender = Make({.name = "guard", .preempts = true});
  const auto pod = [](const char* name, const char* node, const char* cpu, int priority) {
    return TestPod("a", name).On(node).Requests({{"cpu", cpu}}).Priority(priority);
  };
  const auto victim = [](const char* name) {
    return Extender::Victims{{ObjectRef{"v1", "Pod", "default", name}}};
  };
  const auto decide = [&] {
    return Fixture(With({extender}),
                   {TestCluster("a"), TestNode("a", "n1"), TestNode("a", "n2"),
                    pod("low", "n1", "4", 1), pod("mid", "n2", "3", 2), pod("tiny", "n2", "1", 3)})
        .Decide(TestRequest(1).Requests({{"cpu", "2"}}).Priority(10), {.preempt = true});
  };

  SECTION("what it leaves is chosen from") {
    extender->victims = Extender::VictimsByNode{{"n2", victim("mid")}};
    CHECK(NodeShares(decide()) == "n2:1");
    REQUIRE(extender->offered.size() == 2);
    CHECK(extender->offered.at("n1").pods == victim("low").pods);
    CHECK(extender->offered.at("n2").pods == victim("mid").pods);
  }
  SECTION("victims that make no room disqualify their node") {
    extender->victims = Extender::VictimsByNode{{"n2", victim("tiny")}};
    CHECK(Shares(decide()) == "Unschedulable");
  }
  SECTION("an unknown node or pod is a failure") {
    const auto [node, name] =
        GENERATE(table<const char*, const char*>({{"n9", "mid"}, {"n2", "nobody"}, {"n2", "low"}}));
    CAPTURE(node, name);
    extender->victims = Extender::VictimsByNode{{node, victim(name)}};
    CHECK(Shares(decide()) == "ExtenderError");
    extender->own.ignorable = true;
    const Decision decision = decide();
    CHECK(NodeShares(decision) == "n1:1");
    CHECK(decision.warnings.size() == 1);
  }
}

TEST_CASE("A binding extender binds pods in the client's place", "[extenders]") {
  const auto extender = Make({.name = "binder", .binds = true, .ignorable = true});
  const auto client = std::make_shared<FakeClient>();
  const SchedulerFixture fleet(Nodes(),
                               {.engine = {.profile = With({extender})}, .client = client});
  const Request pod = TestRequest(1).With([](Request& request) {
    request.workload = {"", "Pod", "default", "solo"};
  });

  SECTION("but not other workloads") {
    CHECK(PhaseOf(fleet->Schedule(pod)) == "Bound");
    CHECK(PhaseOf(fleet->Schedule(TestRequest(1))) == "Bound");
    CHECK(extender->bound == Strings{"solo a/n1"});
    CHECK(client->calls() == Strings{"bind web a:1"});
  }
  SECTION("and its failure counts although it is ignorable") {
    extender->bind_status = Down();
    CHECK(Shares(fleet->Schedule(pod).decision) == "BindFailed");
    CHECK_FALSE(fleet->FindReservation(pod.workload));
    CHECK(client->calls().empty());
  }
}

}  // namespace
}  // namespace placement::testing
