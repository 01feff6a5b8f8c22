// Carrying out a RightsizePlan on the simulated cloud.
#include <string>
#include <vector>

#include "placement/rightsize.hpp"
#include "tests/core/cloud/scaler_rig.hpp"
#include "tests/support/catch.hpp"

namespace placement::contract {
namespace {

// Three dear nodes have two pods of 1 cpu each. The cheapest fleet is one node of each cheap group.
struct Sprawl : Rig {
  Sprawl() : Rig(Cloud()) {
    for (const std::string node : {"a1", "a2", "b1"}) {
      Put(NodeOf(node));
      Put(PodOn(node, node + "-x"));
      Put(PodOn(node, node + "-y"));
    }
    plan = Plan();
    REQUIRE(plan.add.size() == 2);
    REQUIRE(plan.remove.size() == 3);
  }

  static SimulatedCloud Cloud() {
    SimulatedCloud cloud{.groups = {PricedGroup("a", 5), PricedGroup("b", 6), PricedGroup("x", 1),
                                    PricedGroup("y", 2)}};
    cloud.groups[0].nodes = {"a1", "a2"};
    cloud.groups[1].nodes = {"b1"};
    for (SimulatedGroup& group : cloud.groups)
      group.target_size = static_cast<std::int32_t>(group.nodes.size());
    cloud.groups[2].max_size = 1;
    return cloud;
  }
  static testing::TestNode NodeOf(const std::string& name) {
    return testing::TestNode("cloud", name).Label("pool", name.substr(0, 1));
  }
  static Pod PodOn(const std::string& node, const std::string& name) {
    Pod pod = testing::TestPod("cloud", name).On(node).Requests({{"cpu", "1"}});
    pod.controller = {"apps/v1", "ReplicaSet", "web"};
    return pod;
  }

  void Put(const Node& node) const { REQUIRE(scheduler->cache().Apply(node).ok()); }
  void Put(const Pod& pod) const { REQUIRE(scheduler->cache().Apply(pod).ok()); }

  [[nodiscard]] RightsizePlan Plan() const {
    return Must(Rightsize(Must(Engine::Create({})), scheduler->cache().GetSnapshot()));
  }
  void Cordon() const {
    for (const RightsizePlan::Removal& each : plan.remove) Put(NodeOf(each.node).Cordoned());
  }
  void Drain() const {
    for (const RightsizePlan::Eviction& move : plan.moves) {
      const std::string group = move.to.substr(0, move.to.find('/'));
      const std::string node = Must(FindGroup(*provider, group)->Nodes()).at(0).node_name;
      Put(PodOn(node, move.pod.substr(move.pod.find('/') + 1)));
    }
  }
  [[nodiscard]] std::vector<std::int32_t> Targets() const {
    return {TargetOf("a"), TargetOf("b"), TargetOf("x"), TargetOf("y")};
  }

  RightsizePlan plan;
};

TEST_CASE("A plan that fails halfway is finished by calling again", "[scaling][rightsize]") {
  Sprawl rig;
  CHECK(rig.Targets() == std::vector{2, 1, 0, 0});

  rig.provider->FailNext(SimulatedProvider::Call::kIncreaseSize, "y");
  CHECK_FALSE(rig.scaler->AddNodes(rig.plan).status.ok());
  CHECK(rig.TargetOf("y") == 0);
  rig.Pass(60);  // The group's back-off ends.
  CHECK(rig.scaler->AddNodes(rig.plan).status.ok());
  CHECK(rig.scaler->AddNodes(rig.plan).status.ok());
  CHECK(rig.Targets() == std::vector{2, 1, 1, 1});
  rig.Pass(3);
  rig.Cordon();
  rig.Drain();

  rig.provider->FailNext(SimulatedProvider::Call::kDeleteNodes, "b");
  const RemovalReport half = rig.scaler->RemoveNodes(rig.plan);
  CHECK_FALSE(half.status.ok());
  CHECK(half.removed == std::vector<std::string>{"a1", "a2"});
  const RemovalReport rest = rig.scaler->RemoveNodes(rig.plan);
  CHECK(rest.status.ok());
  CHECK(rest.removed == std::vector<std::string>{"b1"});
  CHECK(rig.scaler->AddNodes(rig.plan).status.ok());
  rig.Pass(3);
  CHECK(rig.Targets() == std::vector{0, 0, 1, 1});
  CHECK(rig.NodeCount() == 2);

  const RightsizePlan again = rig.Plan();
  CHECK(again.fleet.cost_before == rig.plan.fleet.cost_after);
  CHECK(again.remove.empty());
}

TEST_CASE("No node is deleted until all are cordoned and drained", "[scaling][rightsize]") {
  Sprawl rig;
  REQUIRE(rig.scaler->AddNodes(rig.plan).status.ok());
  rig.Pass(3);
  const auto refusal = [&] {
    const RemovalReport report = rig.scaler->RemoveNodes(rig.plan);
    CHECK(report.status.code() == Status::Code::kConflict);
    CHECK(rig.Targets() == std::vector{2, 1, 1, 1});
    return report.status.ToString();
  };
  CHECK_THAT(refusal(), Catch::Matchers::ContainsSubstring("cordon and drain it first"));
  rig.Cordon();
  rig.Drain();
  rig.Put(Sprawl::PodOn("b1", "late"));
  CHECK_THAT(refusal(), Catch::Matchers::ContainsSubstring("default/late is still on it"));
}

}  // namespace
}  // namespace placement::contract
