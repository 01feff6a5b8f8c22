// The node groups that a LiveFleet finds in a member that scales itself.

#include "tests/live/feed_world.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

void JoinPool(const FeedWorld& world, const std::string& label) {
  world.member.Patch("/api/v1/nodes/n2",
                     R"({"metadata": {"labels": {")" + label + R"(": "general"}}})");
}

TEST_CASE("The Cluster Autoscaler's status gives room, until it backs off", "[feed]") {
  FeedWorld world;
  const std::string status = world.Add(world.member, "/api/v1/namespaces/default/configmaps", R"(
metadata: {name: cluster-autoscaler-status}
data: {status: "nodeGroups: [{name: general, health: {cloudProviderTarget: 1, maxSize: 3}}]"})");
  const Follower live(world);
  CHECK(live.Room() == 7);
  JoinPool(world, "eks.amazonaws.com/nodegroup");
  CHECK(Await([&] { return live.Room() == 7 + 8; }));
  world.member.Patch(status, R"({"data": {"status":
    "nodeGroups: [{name: general, health: {cloudProviderTarget: 3, maxSize: 3}, scaleUp: {status: Backoff}}]"}})");
  CHECK(Await([&] { return live.Room() == 7; }));
}

TEST_CASE("Karpenter's NodePool gives room up to its limits", "[feed]") {
  FeedWorld world;
  const std::string pool = world.Add(world.member, "/apis/karpenter.sh/v1/nodepools", R"(
{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: general}, spec: {limits: {cpu: "8"}}})");
  JoinPool(world, "karpenter.sh/nodepool");
  const Follower live(world);
  CHECK(live.Room() == 7 + 4);
  world.member.Delete(pool);
  CHECK(Await([&] { return live.Room() == 7; }));
}

TEST_CASE("A group of Cluster API that is stuck below its target is no room", "[feed]") {
  FeedWorld world;
  const std::string group = world.AddGroup(world.control, "MachineDeployment", "big", "m1", "8");
  const Follower live({.control_plane = world.control.client(),
                       .members = {{"m1", world.member.client()}},
                       .provision_time = std::chrono::milliseconds(200)});
  CHECK(live.Room() == 7 + 16);
  world.control.Patch(group, R"({"spec": {"replicas": 1}})");
  CHECK(Await([&] { return live.Room() == 7; }));
  CHECK_THAT(live.Warnings(), Catch::Matchers::ContainsSubstring("big is stuck below its target"));
  world.AddNode("n3", "{cluster.x-k8s.io/owner-name: big-x7k2p}");
  CHECK(Await([&] { return live.Room() == 7 + 4 + 8; }));
}

}  // namespace
}  // namespace placement::testing
