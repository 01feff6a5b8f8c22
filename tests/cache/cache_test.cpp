// Each operation of the cache, as snapshots and decisions show it.

#include "placement/cache.hpp"

#include <optional>
#include <string>
#include <vector>

#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/errors.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using Strings = std::vector<std::string>;

TestPod CpuPod(const std::string& name, const std::string& node, const std::string& cpu) {
  return TestPod("a", name).On(node).Requests({{"cpu", cpu}});
}

// How many replicas of 1 cpu each cluster has room for, as "a:4 b:0".
std::string Rooms(const Engine& engine, const Snapshot& snapshot) {
  const Decision decision = engine.Decide(snapshot, TestRequest(1), {.explain = true});
  std::string text;
  for (const std::string& name : snapshot.ClusterNames()) {
    text += (text.empty() ? "" : " ") + name + ':' + std::to_string(RoomOf(decision, name));
  }
  return text;
}

std::string Rooms(const Fixture& fleet) { return Rooms(fleet.engine(), fleet.GetSnapshot()); }

Strings NamesOf(const std::vector<ClusterInfo>& clusters) {
  Strings names;
  for (const ClusterInfo& cluster : clusters) names.push_back(cluster.name());
  return names;
}

TEST_CASE("An empty snapshot has nothing, and nothing fits on it", "[cache]") {
  const Fixture fleet(DefaultProfile());
  for (const Snapshot& snapshot : {Snapshot(), fleet.GetSnapshot()}) {
    CHECK(snapshot.version() == 0);
    CHECK(snapshot.cluster_count() == 0);
    CHECK(snapshot.Clusters().empty());
    CHECK(snapshot.ReadyClusters().empty());
    CHECK(snapshot.ClusterNames().empty());
    CHECK_FALSE(snapshot.FindCluster("a").has_value());
    CHECK(snapshot.FindBinding(TestRequest(1).Build().workload) == nullptr);
    CHECK(Shares(fleet.engine().Decide(snapshot, TestRequest(1))) == "NoClusterFit");
  }
}

TEST_CASE("A snapshot lists its clusters in name order", "[cache]") {
  const Fixture fleet(DefaultProfile(),
                      {TestCluster("c2").Region("eu"), TestCluster("c10").NotReady(),
                       TestCluster("b"), TestNode("c2", "n1"), TestNode("c2", "n2")});
  const Snapshot snapshot = fleet.GetSnapshot();
  CHECK(snapshot.cluster_count() == 3);
  CHECK(snapshot.ClusterNames() == Strings{"b", "c10", "c2"});
  CHECK(NamesOf(snapshot.Clusters()) == Strings{"b", "c10", "c2"});
  CHECK(NamesOf(snapshot.ReadyClusters()) == Strings{"b", "c2"});
  CHECK(snapshot.FindCluster("c2").value().object().region == "eu");
  CHECK(snapshot.FindCluster("c2").value().node_count() == 2);
  CHECK_FALSE(snapshot.FindCluster("c").has_value());
}

TEST_CASE("Changes have the same effect singly and in a batch", "[cache]") {
  struct Row {
    std::string name;
    ChangeBatch changes;
    std::string rooms;
  };
  const ChangeBatch start = {TestCluster("a"), TestNode("a", "n1"), CpuPod("p", "n1", "1")};
  const Node n1 = TestNode("a", "n1");
  const Node n2 = TestNode("a", "n2");
  const auto row = GENERATE_COPY(values<Row>({
      {"nothing", {}, "a:3"},
      {"a cluster is added", {TestCluster("b").Room(7)}, "a:3 b:7"},
      {"a cluster is replaced", {TestCluster("b").Room(7), TestCluster("b").Room(2)}, "a:3 b:2"},
      {"a replaced cluster keeps its members", {TestCluster("a").Label("env", "prod")}, "a:3"},
      {"a cluster is deleted", {DeleteCluster("a")}, ""},
      {"its nodes go with it", {DeleteCluster("a"), TestCluster("a").Room(9)}, "a:9"},
      {"and so do its pods", {DeleteCluster("a"), TestCluster("a"), n1}, "a:4"},
      {"a node is added", {n2}, "a:7"},
      {"a node is repeated", {n1, n1}, "a:3"},
      {"a resized node keeps its pods", {TestNode("a", "n1").Allocatable({{"cpu", "8"}})}, "a:7"},
      {"a node is cordoned", {TestNode("a", "n1").Cordoned()}, "a:0"},
      {"a node loses its taint", {TestNode("a", "n1").Tainted({"spot"}), n1}, "a:3"},
      {"a node is deleted", {n2, DeleteNode("a", "n1")}, "a:4"},
      {"its pods count again when it returns", {DeleteNode("a", "n1"), n1}, "a:3"},
      {"its pods do not pass to the next node", {DeleteNode("a", "n1"), n2}, "a:4"},
      {"its pods can be deleted meanwhile",
       {DeleteNode("a", "n1"), DeletePod("a", "p"), n1},
       "a:4"},
      {"without nodes the summary counts",
       {TestCluster("a").Room(9), DeleteNode("a", "n1")},
       "a:9"},
      {"a pod is added", {CpuPod("q", "n1", "2")}, "a:1"},
      {"a pod is repeated", {CpuPod("p", "n1", "1")}, "a:3"},
      {"a pod is resized", {CpuPod("p", "n1", "3")}, "a:1"},
      {"a pod moves", {n2, CpuPod("p", "n2", "9")}, "a:4"},
      {"a pod finishes", {CpuPod("p", "n1", "1").Finished()}, "a:4"},
      {"a pending pod takes its room first", {CpuPod("p", "", "1")}, "a:3"},
      {"a terminating pod still counts",
       {CpuPod("p", "n1", "1").With([](Pod& pod) { pod.terminating = true; })},
       "a:3"},
      {"a pod is deleted", {DeletePod("a", "p")}, "a:4"},
      {"namespaces keep pods apart", {CpuPod("p", "n1", "1").InNamespace("other")}, "a:2"},
      {"clusters keep nodes apart", {TestCluster("b"), TestNode("b", "n1")}, "a:3 b:4"},
      {"a pod comes before its node", {CpuPod("q", "n2", "3"), n2}, "a:4"},
      {"members do not make a cluster", {TestNode("b", "n1")}, "a:3"},
      {"members come before their cluster",
       {TestPod("b", "p").On("n1").Requests({{"cpu", "2"}}), TestNode("b", "n1"), TestCluster("b")},
       "a:3 b:2"},
      {"early members go when their cluster is deleted",
       {TestNode("b", "n1"), DeleteCluster("b"), TestCluster("b").Room(1)},
       "a:3 b:1"},
      {"unknown objects are deleted",
       {DeleteCluster("x"), DeleteNode("a", "x"), DeleteNode("x", "n1"), DeletePod("a", "x"),
        BindingDeletion{{"apps/v1", "Deployment", "default", "x"}}},
       "a:3"},
      {"other members come and go",
       {Namespace{"a", "n1"}, CustomNodeResource{"a", "n1"}, ResourceQuota{"a", "default", "p"},
        Deletion{Deletion::Kind::kNamespace, "a", "", "n1"},
        Deletion{Deletion::Kind::kCustomNodeResource, "a", "", "n1"},
        Deletion{Deletion::Kind::kResourceQuota, "a", "default", "p"}},
       "a:3"},
      {"a huge pod fills its node", {CpuPod("q", "n1", "9P")}, "a:0"},
      {"and leaves no trace", {CpuPod("q", "n1", "9P"), DeletePod("a", "q")}, "a:3"},
  }));
  CAPTURE(row.name);

  Fixture singly(DefaultProfile(), start);
  const Snapshot before = singly.GetSnapshot();
  for (const Change& change : row.changes) REQUIRE(singly.cache().Apply(change).ToString() == "ok");
  CHECK(Rooms(singly) == row.rooms);
  CHECK(Rooms(singly.engine(), before) == "a:3");

  Fixture batched(DefaultProfile(), start);
  batched.Apply(row.changes);
  CHECK(Rooms(batched) == row.rooms);

  CHECK(singly.GetSnapshot().version() == start.size() + row.changes.size());
  CHECK(batched.GetSnapshot().version() == singly.GetSnapshot().version());
}

TEST_CASE("A batch with a bad change leaves no trace", "[cache]") {
  // The last is sound by itself, but takes its node's sum beyond 64 bits halfway through the batch.
  const Change bad =
      GENERATE(Change(TestCluster("bad").Tainted({})), Change(TestNode("a", "bad").Tainted({})),
               Change(TestPod("a", "bad").InNamespace("")), Change(TestRequest(-1).Named("bad")),
               Change(CpuPod("bad", "n1", "9P")));
  CAPTURE(bad.index());
  Fixture fleet(DefaultProfile(), {TestCluster("a"), TestNode("a", "n1"), CpuPod("p", "n1", "1")});

  const Status status =
      fleet.cache().Apply(ChangeBatch{TestCluster("b"), DeletePod("a", "p"), CpuPod("q", "n2", "2"),
                                      CpuPod("huge", "n1", "9P"), bad, DeleteCluster("a")});
  CHECK_THAT(status.ToString(), ContainsSubstring("bad"));
  CHECK(fleet.GetSnapshot().version() == 3);
  CHECK(Rooms(fleet) == "a:3");

  fleet.Apply({TestNode("a", "n2")});
  CHECK(Rooms(fleet) == "a:7");
  fleet.Apply({DeletePod("a", "p")});
  CHECK(Rooms(fleet) == "a:8");
}

TEST_CASE("Bindings are kept by their workload", "[cache]") {
  const ObjectRef web = TestRequest(1).Build().workload;
  Fixture fleet(DefaultProfile(), {TestRequest(2), TestRequest(7).InNamespace("other")});
  const Snapshot added = fleet.GetSnapshot();
  fleet.Apply({TestRequest(3).Previous({{"a", 3}})});
  const Snapshot replaced = fleet.GetSnapshot();
  fleet.Apply({BindingDeletion{web}});

  REQUIRE(added.FindBinding(web) != nullptr);
  CHECK(added.FindBinding(web)->replicas == 2);
  REQUIRE(replaced.FindBinding(web) != nullptr);
  CHECK(replaced.FindBinding(web)->previous.at(0).name == "a");
  CHECK(replaced.FindBinding({"apps/v1", "StatefulSet", "default", "web"}) == nullptr);
  CHECK(fleet.GetSnapshot().FindBinding(web) == nullptr);
  CHECK(fleet.GetSnapshot().FindBinding({"apps/v1", "Deployment", "other", "web"}) != nullptr);
}

TEST_CASE("A snapshot outlives its cache", "[cache]") {
  std::optional<Fixture> fleet;
  fleet.emplace(DefaultProfile(), ChangeBatch{TestCluster("a"), TestNode("a", "n1"),
                                              TestNode("a", "n2").Label("disk", "ssd")});
  const Engine engine = fleet->engine();
  const Snapshot snapshot = fleet->GetSnapshot();
  fleet->Apply({DeleteCluster("a"), TestCluster("b"), TestNode("b", "n3").Label("disk", "hdd")});
  fleet.reset();

  const Decision decision = engine.Decide(snapshot, TestRequest(2).NodeSelector("disk", "ssd"));
  CHECK(NodeShares(decision) == "n2:2");
  CHECK(decision.snapshot == 3);
}

TEST_CASE("A fork takes room from itself alone", "[cache]") {
  const Fixture fleet(DefaultProfile(),
                      {TestCluster("a"), TestNode("a", "n1"), TestCluster("b").Room(4)});
  const Engine& engine = fleet.engine();
  Fork fork(fleet.GetSnapshot());
  REQUIRE(Shares(engine.Place(fork, TestRequest(2).Named("first"))) == "a:1 b:1");
  const Snapshot halfway = fork.GetSnapshot();
  Fork copy = fork;
  REQUIRE(Shares(engine.Place(fork, TestRequest(4).Named("second"))) == "a:2 b:2");
  REQUIRE(Shares(engine.Place(fork, TestRequest(3).Named("third"))) == "Unschedulable");
  REQUIRE(Shares(engine.Place(copy, TestRequest(1).Named("fourth").Affinity(Names({"a"})))) ==
          "a:1");

  CHECK(Rooms(engine, fork.GetSnapshot()) == "a:1 b:1");
  CHECK(Rooms(engine, copy.GetSnapshot()) == "a:2 b:3");
  CHECK(Rooms(engine, halfway) == "a:3 b:3");
  CHECK(Rooms(fleet) == "a:4 b:4");
}

struct Licence {
  static constexpr ObjectKind kKind{.name = "Licence", .namespaced = true};
  std::string cluster, namespace_name, name;
  int seats = 0;
};

Status Validate(const Licence& licence) {
  return licence.seats < 0 ? Status::Invalid("seats", "it is negative") : Status();
}

TEST_CASE("The store keeps objects of any type, by snapshot", "[cache]") {
  Fixture fleet(DefaultProfile(), {TestCluster("a"), Licence{"a", "shop", "y", 2},
                                   Licence{"a", "shop", "x", 1}, Licence{"a", "ml", "z", 3}});
  const auto seats = [](const Snapshot& snapshot) {
    std::string text;
    for (const Licence* each : snapshot.FindCluster("a")->objects().List<Licence>("shop"))
      text += each->name + std::to_string(each->seats);
    return text;
  };
  const Snapshot before = fleet.GetSnapshot();
  fleet.Apply({Licence{"a", "shop", "y", 5}, Deletion{Licence::kKind, "a", "shop", "x"}});
  CHECK(seats(before) == "x1y2");
  CHECK(seats(fleet.GetSnapshot()) == "y5");
  CHECK(before.FindCluster("a")->objects().Find<Licence>("ml", "z")->seats == 3);
  CHECK(before.FindCluster("a")->objects().Find<Licence>("ml", "x") == nullptr);
  CHECK(before.objects().List<Licence>("shop").empty());

  CHECK(fleet.cache().Apply(Licence{"a", "shop", "y", -1}).ToString() ==
        R"(Licence "shop/y" of cluster "a": seats: it is negative)");
  CHECK_THAT(fleet.cache().Apply(Licence{"", "shop", "y"}).ToString(),
             Catch::Matchers::EndsWith("name the cluster"));
  CHECK(*fleet.cache().Replace("a", Licence::kKind, {Licence{"a", "shop", "w", 7}}) == 2);
  CHECK(seats(fleet.GetSnapshot()) == "w7");
}

TEST_CASE("A deletion whose fields do not suit its kind is refused", "[cache]") {
  using Kind = Deletion::Kind;
  const auto [change, words] = GENERATE(table<Change, std::string>({
      {Deletion{.cluster = "a", .name = "n1"}, "kind: it is kCluster"},
      {Deletion{.cluster = "a", .namespace_name = "default"}, "kind: it is kCluster"},
      {Deletion{.kind = Kind::kPod, .cluster = "a", .name = "p"}, "give the Pod's namespace"},
      {Deletion{Kind::kNode, "a", "default", "n1"}, "a Node has no namespace"},
      {Deletion{.kind = Kind::kNode, .cluster = "a"}, "name the Node"},
      {Deletion{.kind = Kind::kNode, .name = "n1"}, "name the cluster"},
      {BindingDeletion{{.name = "web"}}, "kind and name"},
  }));
  Fixture fleet(DefaultProfile(), {TestCluster("a"), TestNode("a", "n1")});
  CHECK_THAT(fleet.cache().Apply(change).ToString(), ContainsSubstring(words));
  CHECK(fleet.GetSnapshot().version() == 2);
}

TEST_CASE("Replace deletes a cluster's other objects of the kind, and nothing else", "[cache]") {
  using Kind = Deletion::Kind;
  Fixture fleet(DefaultProfile(),
                {TestCluster("a"), TestNode("a", "n1"), TestNode("a", "n2"), TestNode("b", "n1"),
                 CpuPod("kept", "n1", "1"), CpuPod("gone", "n1", "1"), CpuPod("pending", "", "1"),
                 CpuPod("early", "n3", "1"), CustomNodeResource{"a", "n1"}, Namespace{"a", "shop"},
                 ResourceQuota{"a", "shop", "q"}, PodDisruptionBudget{"a", "shop", "b"}});
  Cache& cache = fleet.cache();
  const auto room = [&] { return RoomOf(fleet.Explain(TestRequest(1)), "a"); };
  CHECK(room() == 5);
  CHECK_THAT(cache.Replace("a", Kind::kPod, {TestNode("a", "n1")}).status().ToString(),
             ContainsSubstring("it is not a Pod of cluster"));
  CHECK_THAT(Described(cache.Replace("a", Kind::kNode, {TestNode("b", "n1")})),
             Catch::Matchers::ContainsSubstring("is not a Node of cluster"));
  CHECK_THAT(Described(cache.Replace("a", Kind::kCluster, {})),
             Catch::Matchers::ContainsSubstring("Invalid: kind: "));

  CHECK(*cache.Replace("a", Kind::kPod, {CpuPod("kept", "n1", "1")}) == 3);
  CHECK(room() == 7);
  CHECK(*cache.Replace("a", Kind::kNode,
                       {TestNode("a", "n1"), TestNode("a", "n3"), TestNode("a", "n4")}) == 1);
  CHECK(room() == 11);
  for (const Kind kind : {Kind::kCustomNodeResource, Kind::kNamespace, Kind::kResourceQuota,
                          Kind::kPodDisruptionBudget}) {
    CHECK(*cache.Replace("a", kind, {}) == 1);
    CHECK(*cache.Replace("a", kind, {}) == 0);
  }
  CHECK(*cache.Replace("b", Kind::kNode, {}) == 1);
}

}  // namespace
}  // namespace placement::testing
