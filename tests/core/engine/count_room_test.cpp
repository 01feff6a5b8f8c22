#include <random>
#include <string>

#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

TEST_CASE("A cluster's room is the most replicas that a decision would place there", "[room]") {
  constexpr int kMost = 30;
  std::mt19937 random(GENERATE(range(0U, 60U)));
  const auto below = [&](unsigned limit) { return std::to_string(random() % limit); };
  ChangeBatch changes = {TestCluster("a"), TestCluster("other"), TestNode("other", "n")};
  for (int i = 0; i < 6; ++i) {
    const std::string node = std::to_string(i);
    changes.emplace_back(
        TestNode("a", node).Label("zone", below(3)).Allocatable({{"cpu", below(5) + "500m"}}));
    changes.emplace_back(TestPod("a", node)
                             .On(random() % 4 == 0 ? "" : node)
                             .Label("app", below(4))
                             .Requests({{"cpu", below(2)}}));
  }
  const Fixture fleet(DefaultProfile(), changes);
  TestRequest request = TestRequest(kMost).Named("web").PodLabel("app", "web");
  if (random() % 3 == 0) request.OnePerNode("web");
  if (random() % 2 == 0) {
    request.With([](Request& it) {
      it.pod->spec.topology_spread = {
          {.topology_key = "zone", .max_skew = 1, .selector = LabelSelector{it.pod->labels}}};
    });
  }

  Request pinned = TestRequest(request).Affinity(Names({"a"}));
  while (pinned.replicas > 0 && !fleet.Decide(pinned).scheduled()) --pinned.replicas;
  const ClusterRoom room = *fleet.engine().CountRoom(fleet.GetSnapshot(), request, "a");
  CHECK(room.count == pinned.replicas);
  CHECK(room.basis == Basis::kNodes);
}

TEST_CASE("Room is counted beyond the request, in sets too, and without the placement", "[room]") {
  const Fixture fleet(DefaultProfile(), {TestCluster("a").Tainted({"down"}), TestNode("a", "n1"),
                                         TestNode("a", "n2"), TestCluster("b").Room(7)});
  const auto count = [&](const Request& request, const std::string& cluster = "a") {
    return fleet.engine().CountRoom(fleet.GetSnapshot(), request, cluster);
  };
  CHECK(count(TestRequest(1).Affinity(Names({"b"})))->count == 8);
  // Either component alone would allow four sets.
  CHECK(count(TestRequest(0)
                  .AddComponent("head", 1, {{"cpu", "2"}})
                  .AddComponent("worker", 2, {{"cpu", "1"}}))
            ->count == 2);
  CHECK(count(TestRequest(1), "b")->count == 7);
  CHECK(count(TestRequest(1), "b")->basis == Basis::kSummary);
  CHECK(count(TestRequest(1), "c").status().code() == Status::Code::kNotFound);
}

}  // namespace
}  // namespace placement::testing
