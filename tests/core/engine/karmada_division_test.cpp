// Worked examples of the karmada profile's selection, division, rescaling, groups and overflow.

#include <string>
#include <vector>

#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using enum Division;
using enum SpreadField;

struct SharesRow {
  std::string name;
  Request request;
  std::string shares;
};

ChangeBatch ThreeClusters() {
  return {TestCluster("a").Region("eu").Room(2), TestCluster("b").Region("eu").Room(6),
          TestCluster("c").Region("us").Room(12)};
}

void CheckShares(const std::vector<SharesRow>& rows) {
  const Fixture fleet(KarmadaProfile(), ThreeClusters());
  for (const SharesRow& row : rows) {
    CAPTURE(row.name);
    CHECK(Shares(fleet.Decide(row.request)) == row.shares);
  }
}

TestRequest Duplicated(std::int32_t replicas) { return TestRequest(replicas).Divide(kDuplicated); }
TestRequest Aggregated(std::int32_t replicas) { return TestRequest(replicas).Divide(kAggregated); }
TestRequest Equally(std::int32_t replicas) { return TestRequest(replicas).Divide(kStaticWeight); }

TEST_CASE("Karmada's four divisions", "[karmada]") {
  CheckShares({
      {"Duplicated ignores room", Duplicated(7), "a:7 b:7 c:7"},
      {"dynamic weight follows room", TestRequest(10), "a:1 b:3 c:6"},
      {"a cluster given nothing is left out", TestRequest(1), "c:1"},
      {"an exact fit", TestRequest(20), "a:2 b:6 c:12"},
      {"one too many", TestRequest(21), "Unschedulable"},
      {"Aggregated takes one cluster if it can", Aggregated(12), "c:12"},
      {"and else shares among the fewest", Aggregated(15), "b:5 c:10"},
      {"Aggregated with one too many", Aggregated(21), "Unschedulable"},
      {"static weights ignore room", TestRequest(30).Weight("a", 2).Weight("b", 1), "a:20 b:10"},
      {"and the previous result", Equally(3).Previous({{"c", 3}}), "a:1 b:1 c:1"},
      {"and spread", Equally(3).Spread(kCluster, 1, 1), "a:1 b:1 c:1"},
      {"the greatest rule counts",
       TestRequest(4).Weight("a", 1).Weight("a", 3).Weight("a", 2).Weight("b", 1), "a:3 b:1"},
      {"if no rule matches, all weigh 1", TestRequest(3).Weight("x", 5), "a:1 b:1 c:1"},
      {"a tie goes to fewer given", TestRequest(2).Weight("a", 3).Weight("b", 1), "a:1 b:1"},
      {"then to the lowest name", Equally(1), "a:1"},
      {"also for a uid whose hash is even", Equally(1).Uid("a"), "a:1"},
      {"but to the highest if it is odd", Equally(1).Uid("b"), "c:1"},
      {"the most replicas allowed", Equally(1'000'000), "a:333334 b:333333 c:333333"},
      {"no replicas leave no cluster", TestRequest(0), ""},
      {"what is not a workload goes everywhere",
       TestRequest(0).With([](Request& request) { request.pod.reset(); }), "a:0 b:0 c:0"},
  });
}

TEST_CASE("Karmada's rescaling", "[karmada]") {
  CheckShares({
      {"nothing changes", TestRequest(9).Previous({{"a", 9}}), "a:9"},
      {"growth is divided by room", TestRequest(19).Previous({{"a", 9}}), "a:10 b:3 c:6"},
      {"growth beyond the room", TestRequest(30).Previous({{"a", 9}}), "Unschedulable"},
      {"shrinking is in proportion", TestRequest(4).Previous({{"a", 6}, {"c", 2}}), "a:3 c:1"},
      {"a lost cluster's replicas are given again",
       TestRequest(5).Previous({{"a", 4}, {"lost", 1}}), "a:4 c:1"},
      {"a fresh request weighs holdings", TestRequest(4).Previous({{"a", 4}}).Fresh(),
       "a:1 b:1 c:2"},
      {"Aggregated grows where it is", Aggregated(7).Previous({{"b", 1}}), "b:7"},
      {"then into the largest", Aggregated(8).Previous({{"a", 1}}), "a:2 c:6"},
      {"Aggregated shrinks onto the fullest", Aggregated(4).Previous({{"c", 2}, {"a", 5}}), "a:4"},
      {"or the first listed", Aggregated(2).Previous({{"b", 3}, {"c", 3}}), "b:2"},
      {"a fresh Aggregated request moves", Aggregated(2).Previous({{"a", 2}}).Fresh(), "c:2"},
  });
}

TEST_CASE("Karmada's selection", "[karmada]") {
  CheckShares({
      {"the largest clusters", Duplicated(1).Spread(kCluster, 1, 2), "b:1 c:1"},
      {"current ones first", Duplicated(9).Spread(kCluster, 1, 1).Previous({{"a", 1}}), "a:9"},
      {"swapped if they hold too few", TestRequest(9).Spread(kCluster, 1, 1).Previous({{"a", 1}}),
       "c:9"},
      {"no swap holds enough", TestRequest(19).Spread(kCluster, 1, 2), "SchedulerError"},
      {"too few clusters", Duplicated(1).Spread(kCluster, 4, 4), "SchedulerError"},
      {"an absent maximum selects none", Duplicated(1).Spread(kCluster, 1, 0), "SchedulerError"},
      {"division may undo the spread", Aggregated(2).Spread(kCluster, 2, 2), "c:2"},
      {"the region where most clusters fit",
       Duplicated(2).Spread(kRegion, 1, 1).Spread(kCluster, 1, 3), "a:2 b:2"},
      {"the region that holds enough", TestRequest(9).Spread(kRegion, 1, 1).Spread(kCluster, 1, 3),
       "c:9"},
      {"the best of each region", Duplicated(1).Spread(kRegion, 2, 2).Spread(kCluster, 2, 2),
       "b:1 c:1"},
      {"too few regions", Duplicated(1).Spread(kRegion, 3, 3).Spread(kCluster, 1, 3),
       "SchedulerError"},
      {"no region has enough clusters", Duplicated(1).Spread(kRegion, 1, 1).Spread(kCluster, 3, 3),
       "SchedulerError"},
      {"a field without a cluster constraint", Duplicated(1).Spread(kRegion, 1, 1),
       "InvalidRequest"},
  });
}

TEST_CASE("Clusters are ranked by locality, then holding", "[karmada]") {
  const Decision decision =
      Fixture(KarmadaProfile(), ThreeClusters()).Decide(Duplicated(1).Previous({{"a", 1}}));
  REQUIRE(RankedShares(decision) == "a:1 c:1 b:1");
  CHECK(decision.clusters[0].score == 100);
  CHECK(decision.clusters[1].score == 0);
}

TEST_CASE("Affinity groups are tried in order", "[karmada]") {
  struct GroupRow {
    std::string name;
    std::int32_t replicas;
    std::string observed;
    bool fresh;
    std::string shares, group;
  };
  const auto row = GENERATE(values<GroupRow>({
      {"the first that succeeds", 2, "", false, "a:2", "small"},
      {"the next if it is short of room", 3, "", false, "c:3", "large"},
      {"the first failure is the one reported", 13, "", false, "NoClusterFit"},
      {"starting at the group in force", 2, "large", false, "c:2", "large"},
      {"and never going back", 13, "large", false, "Unschedulable"},
      {"unless the request is fresh", 2, "large", true, "a:2", "small"},
      {"or that group is gone", 2, "removed", false, "a:2", "small"},
  }));
  CAPTURE(row.name);
  Request request = TestRequest(row.replicas)
                        .Group({"empty", Names({"x"})})
                        .Group({"small", Names({"a"})})
                        .Group({"large", Names({"c"})});
  request.observed_affinity = row.observed;
  request.fresh = row.fresh;
  const Decision decision = Fixture(KarmadaProfile(), ThreeClusters()).Decide(request);
  CHECK(Shares(decision) == row.shares);
  if (decision.scheduled()) CHECK(decision.affinity_name == row.group);
}

TEST_CASE("Overflow fills one tier after another", "[karmada]") {
  const AffinityGroup tiers = {"main", Names({"a"}), {{"near", Names({"a", "b"})}, {"far", {}}}};
  CheckShares({
      {"the first tier is enough", TestRequest(2).Group(tiers), "a:2"},
      {"the rest goes to the second", TestRequest(5).Group(tiers), "a:2 b:3"},
      {"and to the third", Aggregated(9).Group(tiers), "a:2 b:6 c:1"},
      {"the tiers run out", TestRequest(21).Group(tiers), "Unschedulable"},
      {"a tier holds its replicas too", TestRequest(6).Group(tiers).Previous({{"a", 3}}),
       "a:5 b:1"},
      {"shrinking empties the last tier first",
       TestRequest(4).Group(tiers).Previous({{"a", 2}, {"c", 5}}), "a:4"},
      {"an empty tier is passed over",
       TestRequest(1).Group({"main", Names({"x"}), {{"spare", Names({"b"})}}}), "b:1"},
      {"a tier is divided as usual", TestRequest(11).Group({"main", Names({"a"}), {{"rest", {}}}}),
       "a:2 b:3 c:6"},
      {"what is not a workload does not overflow",
       TestRequest(0).Group(tiers).With([](Request& request) { request.pod.reset(); }), "a:0"},
  });
}

}  // namespace
}  // namespace placement::testing
