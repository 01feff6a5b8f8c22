#include <string>
#include <vector>
#include "placement/plugin_args.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {

namespace {

TEST_CASE("The engine says what is wrong with a placement, in either profile", "[judge]") {
  using Faults = std::vector<std::string>;
  const Fixture fleet(
      GENERATE(DefaultProfile(), KarmadaProfile()),
      {TestCluster("a").Region("eu").Room(4), TestCluster("b").Region("us").Room(4)});
  const Request request =
      TestRequest(6).Spread(SpreadField::kRegion, 2, 2).Spread(SpreadField::kCluster, 1, 2);
  const auto judge = [&](const std::vector<ClusterReplicas>& placement) {
    return fleet.engine().Judge(fleet.GetSnapshot(), request, placement);
  };
  CHECK(judge({{"a", 4}, {"b", 2}}).empty());
  CHECK(judge({{"a", 1}, {"b", 2}}) == Faults{"it has 3 of 6 replicas"});
  CHECK(judge({{"a", 6}}) == Faults{"it adds 6 replicas to a, which has room for 4 (cpu)",
                                    "its spread by region is 1, below minGroups 2"});
  CHECK(judge({{"a", 2}, {"b", 2}, {"c", 2}}) == Faults{"it uses c, which is not in the fleet"});
}

TEST_CASE("A policy can divide by score", "[default]") {
  Profile profile = DefaultProfile();
  profile.cluster_scorers.push_back({"PreferredClusterAffinity"});
  profile.args["PreferredClusterAffinity"] =
      PreferredClusterAffinityArgs{{{75, Names({"a"})}, {25, Names({"b"})}}};
  const Fixture fleet(
      profile, {TestCluster("a").Room(12), TestCluster("b").Room(20), TestCluster("c").Room(99)});
  const auto by_score = [](Request& request) { request.placement.by_score = true; };
  CHECK(Shares(fleet.Decide(TestRequest(8).With(by_score))) == "a:6 b:2");
  CHECK(Shares(fleet.Decide(TestRequest(20).With(by_score))) == "a:12 b:8");
  CHECK(Shares(fleet.Decide(TestRequest(40).With(by_score))) == "a:12 b:20 c:8");
  CHECK(Shares(fleet.Decide(TestRequest(8).With(by_score).Previous({{"c", 4}}))) == "a:3 b:1 c:4");
  CHECK(Shares(fleet.Decide(TestRequest(8).With(by_score).Previous({{"c", 4}}).Fresh())) ==
        "a:6 b:2");
}

}  // namespace

}  // namespace placement::testing
