#include "tests/karmada/controller/rig.hpp"

namespace placement::controller {
namespace {

// Both clusters have been steady since the start, and the period is 10 minutes.
struct HomeRig : Rig {
  explicit HomeRig(int moves = 10)
      : Rig({TestCluster("a").Room(20), TestCluster("b").Room(20)}, {},
            {.rebalance_moves = moves}) {}

  // It runs, and is ready, in b alone.
  void Run(const std::string& name, TestRequest request) {
    Stored& it =
        Add(name, request.PodLabel("app", name).Previous({{"b", request.Build().replicas}}));
    it.state.scheduled = Success({});
    it.state.observed_generation = 1;
    if (!it.request.placement.cluster_affinities.empty())
      it.state.group = it.state.observed_group = it.request.observed_affinity = "backup";
    Report(name, {{"b", it.request.replicas}});
  }
  void Report(const std::string& name, const Totals& ready) {
    Request& request = stored.at(name).request;
    request.statuses.clear();
    for (const auto& [cluster, count] : ready) request.statuses.push_back({cluster, count, count});
    Show(name);
  }
};

TestRequest Even(int replicas) { return TestRequest(replicas).Weight("a", 1).Weight("b", 1); }

TestRequest WithBackup(int replicas) {
  return TestRequest(replicas).Group({"primary", Names({"a"})}).Group({"backup", Names({"b"})});
}

TEST_CASE("Replicas come home only if asked, and the new ones are ready first", "[controller]") {
  HomeRig off(0);
  off.Run("web", WithBackup(4));
  CHECK(off.Settle().empty());
  CHECK(off.Settle(1h).empty());

  HomeRig rig;
  rig.Run("web", WithBackup(4));
  CHECK(rig.Settle().empty());
  CHECK(rig.Settle(9min).empty());
  CHECK(rig.Settle(1min) == "web a:4, b:4");
  CHECK(rig.stored["web"].state.group == "backup");
  rig.Report("web", {{"a", 3}, {"b", 4}});
  CHECK(rig.Settle().empty());

  SECTION("all become ready") {
    rig.Report("web", {{"a", 4}, {"b", 4}});
    CHECK(rig.Settle() == "web a:4");
    CHECK(rig.stored["web"].state.group == "primary");
    CHECK(rig.Settle(1h).empty());
  }
  SECTION("one never does, and the next try comes later each time") {
    CHECK(rig.Settle(10min) == "web b:4");
    CHECK(rig.Settle(19min).empty());
    CHECK(rig.Settle(1min) == "web a:4, b:4");
    CHECK(rig.Settle(10min) == "web b:4");
    CHECK(rig.Settle(39min).empty());
  }
  SECTION("the cluster goes down with its last report still standing") {
    rig.Change({TestCluster("a").Room(20).NotReady()});
    rig.Report("web", {{"a", 4}, {"b", 4}});
    CHECK(rig.Settle() == "web b:4");
  }
  SECTION("it is scaled meanwhile") {
    rig.stored["web"].request.replicas = 5;
    ++rig.stored["web"].state.generation;
    rig.Show("web");
    CHECK(rig.Settle() == "web b:5");
  }
  CHECK_FALSE(rig.stored["web"].state.migration);
}

TEST_CASE("A flapping cluster gets no replica back", "[controller]") {
  HomeRig rig;
  rig.Run("web", Even(4));
  const bool by_taint = GENERATE(false, true);
  for (int i = 0; i < 6; ++i) {
    CHECK(rig.Settle(1s).empty());
    CHECK(rig.Settle(9min).empty());
    rig.Change({by_taint ? TestCluster("a").Room(20).Tainted({"down"})
                         : TestCluster("a").Room(20).NotReady()});
    CHECK(rig.Settle(1s).empty());
    rig.Change({TestCluster("a").Room(20)});
  }
  CHECK(rig.Settle(1s).empty());
  CHECK(rig.Settle(10min) == "web a:2, b:4");
}

TEST_CASE("Moves keep to their budget, and go on in the next period", "[controller]") {
  HomeRig rig(3);
  rig.Run("web", Even(10));
  CHECK(rig.Settle().empty());
  CHECK(rig.Settle(10min) == "web a:3, b:10");
  rig.Report("web", {{"a", 3}, {"b", 10}});
  CHECK(rig.Settle() == "web a:3, b:7");
  CHECK(rig.Settle(9min).empty());
  CHECK(rig.Settle(1min) == "web a:5, b:7");
  rig.Report("web", {{"a", 5}, {"b", 7}});
  CHECK(rig.Settle() == "web a:5, b:5");
  CHECK(rig.reconciler.counts().moved == 5);
}

TEST_CASE("Room that merely drifts moves nothing", "[controller]") {
  HomeRig rig;
  rig.Run("web", TestRequest(4));
  CHECK(rig.Settle().empty());
  CHECK(rig.Settle(10min) == "web a:2, b:4");
  rig.Report("web", {{"a", 2}, {"b", 4}});
  CHECK(rig.Settle() == "web a:2, b:2");
  rig.Change({TestCluster("a").Room(500)});
  CHECK(rig.Settle(1h).empty());
}

TEST_CASE("What has data, is not ready or lacks room stays where it is", "[controller]") {
  HomeRig rig;
  TestRequest request = WithBackup(4);
  SECTION("a volume") {
    rig.Run("web", request.With([](Request& it) {
      it.pod->spec.claims.volumes = {{.claim_name = "data"}};
    }));
  }
  SECTION("a replica that is not ready") {
    rig.Run("web", request);
    rig.Report("web", {{"b", 3}});
  }
  SECTION("too little room") {
    rig.Run("web", request);
    rig.Change({TestCluster("a").Room(3)});
  }
  CHECK(rig.Settle().empty());
  CHECK(rig.Settle(1h).empty());
}

TEST_CASE("A migration survives being written down", "[controller]") {
  const Migration read = DecodeMigration(Encode({{{"b", 4}}, {{"a", 3}, {"b", 1}}, "primary"}));
  CHECK(Spell(read.from) + "; " + Spell(read.to) + "; " + read.group == "b:4; a:3, b:1; primary");
  CHECK(Spell(read.Overlap()) == "a:3, b:4");
  CHECK(DecodeMigration("{").Overlap().empty());
}

}  // namespace
}  // namespace placement::controller
