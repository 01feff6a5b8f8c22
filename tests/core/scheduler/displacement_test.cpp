// A held node is a prediction. The room must survive pods and nodes that prove it wrong.

#include <algorithm>
#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "placement/scheduler.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "placement/testing/scheduler_fixture.hpp"
#include "tests/core/scheduler/room.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

namespace placement::testing {
namespace {

using namespace std::chrono_literals;

TestNode NodeOfCpus(const std::string& name, int cpus) {
  return TestNode("a", name).Allocatable({{"cpu", std::to_string(cpus)}});
}

TestPod Stranger(const std::string& node) { return AppPod("stranger", node); }

// Two nodes with room for one replica each, and the host's record of displacements.
struct TwoSlots {
  std::string Heard() {
    fleet->Tick();
    return std::exchange(heard, {});
  }

  std::string heard;
  int wakes = 0;
  SchedulerFixture fleet{{TestCluster("a"), NodeOfCpus("n1", 1), NodeOfCpus("n2", 1)},
                         {.wake = [this] { ++wakes; },
                          .on_displaced =
                              [this](const Reservation& each) {
                                for (const auto& [cluster, count] : each.displaced)
                                  heard += each.workload.name + '@' + cluster + ':' +
                                           std::to_string(count);
                              }}};
};

TEST_CASE_METHOD(TwoSlots, "A hold moves to the node that was held for the pod on its own",
                 "[scheduler]") {
  REQUIRE(NodeShares(fleet->Schedule(App("first")).decision) == "n1:1");
  REQUIRE(NodeShares(fleet->Schedule(App("second")).decision) == "n2:1");
  fleet.Apply({AppPod("second", "n1")});
  CHECK(PhaseOf(fleet->Schedule(App("third"))) == "Failed");
  CHECK(fleet.Held(App("first")) == "a:1");
  CHECK(Heard() == "");
}

TEST_CASE_METHOD(TwoSlots, "A hold moves when its node can no longer take it", "[scheduler]") {
  struct Row {
    std::string name;
    ChangeBatch changes;
  };
  const auto row = GENERATE(values<Row>({
      {"a pod without a reservation", {Stranger("n1")}},
      {"a pod that is resized", {Stranger("n1").Requests({{"cpu", "0"}}), Stranger("n1")}},
      {"a pod that it avoids", {TestPod("a", "p").On("n1").Label("app", "foe")}},
      {"a smaller node", {NodeOfCpus("n1", 0)}},
      {"a cordon", {NodeOfCpus("n1", 1).Cordoned()}},
      {"a deleted node", {DeleteNode("a", "n1")}},
  }));
  CAPTURE(row.name);
  const Request web = TestRequest(1).OnePerNode("foe").PodLabel("app", "web");
  REQUIRE(NodeShares(fleet->Schedule(web).decision) == "n1:1");
  for (const Change& change : row.changes) fleet.Apply({change});
  const Request probe = App("probe").NodeSelector("kubernetes.io/hostname", "n2");
  CHECK_FALSE(fleet->Decide(probe).scheduled());
  CHECK(Heard() == "");
  CHECK(fleet->Release(web.workload));
  CHECK(fleet->Decide(probe).scheduled());
}

TEST_CASE_METHOD(TwoSlots, "Of two holds on a node, the one that can move does", "[scheduler]") {
  fleet.Apply({NodeOfCpus("n1", 2), DeleteNode("a", "n2")});
  fleet->Schedule(App("bound").NodeSelector("kubernetes.io/hostname", "n1"));
  fleet->Schedule(App("free"));
  fleet.Apply({NodeOfCpus("n2", 1), Stranger("n1")});
  CHECK(Heard() == "");
  CHECK(Room(fleet) == 0);
}

TEST_CASE_METHOD(TwoSlots, "The host hears of a hold that no other node can take", "[scheduler]") {
  const Request web = App("web").NodeSelector("kubernetes.io/hostname", "n1");
  REQUIRE(fleet->Confirm(fleet->Schedule(web).id).ok());
  const int before = wakes;
  fleet.Apply({Stranger("n1")});
  CHECK(wakes == before + 1);
  CHECK(Heard() == "web@a:1");
  CHECK(Heard() == "");
  CHECK(fleet.Held(web) == "");
  CHECK(Room(fleet) == 1);

  SECTION("and deciding again finds room for it") {
    const Ticket again = fleet->Schedule(App("web").Previous({{"a", 1}}));
    CHECK(NodeShares(again.decision) == "n2:1");
    CHECK(fleet->FindReservation(again.id).value().displaced.empty());
    CHECK(Room(fleet) == 0);
  }
  SECTION("or says that there is none") {
    const Request same =
        App("web").NodeSelector("kubernetes.io/hostname", "n1").Previous({{"a", 1}});
    CHECK_FALSE(fleet->Decide(same).scheduled());
    CHECK(PhaseOf(fleet->Schedule(same)) == "Failed");
  }
  SECTION("and it takes room that a node brings") {
    fleet.Apply({NodeOfCpus("n1", 2)});
    CHECK(fleet.Held(web) == "a:1");
    CHECK(Room(fleet) == 1);
  }
}

TEST_CASE_METHOD(TwoSlots, "Deciding again replaces the displaced replica, and not a later one",
                 "[scheduler]") {
  REQUIRE(fleet->Confirm(fleet->Schedule(App("web")).id).ok());
  REQUIRE(fleet->Confirm(fleet->Schedule(App("web", 2).Previous({{"a", 1}})).id).ok());
  fleet.Apply({Stranger("n1"), TestCluster("b").Room(4)});
  CHECK(Heard() == "web@a:1");
  const Ticket again = fleet->Schedule(App("web", 2).Previous({{"a", 2}}));
  CHECK(Shares(again.decision) == "a:1 b:1");
  CHECK(fleet.Held(App("web")) == "a:1 b:1");
  CHECK(Room(fleet) == 0);
}

TEST_CASE_METHOD(TwoSlots, "The host hears of a hold whose cluster is deleted", "[scheduler]") {
  fleet->Schedule(App("web", 2));
  fleet.Apply({DeleteCluster("a")});
  CHECK(Heard() == "web@a:2");
}

TEST_CASE("What was held on a summary takes its nodes as they come", "[scheduler]") {
  SchedulerFixture fleet({TestCluster("a").Room(4)});
  fleet->Schedule(App("web", 3));
  fleet.Apply({NodeOfCpus("n1", 2)});
  fleet.Apply({NodeOfCpus("n2", 2)});
  CHECK(Room(fleet) == 1);
}

// Stands for a member's own scheduler, which knows nothing of what is held.
class MemberScheduler {
 public:
  MemberScheduler(SchedulerFixture& fleet, Random& random) : fleet_(fleet), random_(random) {
    for (int i = random.Between(2, 6); i > 0; --i) {
      const std::string name = "n" + std::to_string(i);
      free_[name] = random.Between(1, 3);
      fleet.Apply({NodeOfCpus(name, free_[name])});
    }
  }

  void Dispatch(const std::string& app, int replicas) {
    for (int i = 0; i < replicas; ++i) waiting_.emplace_back(app, i);
  }

  // Binds any waiting pod to any node that has room.
  void BindOne() {
    if (waiting_.empty()) return;
    std::swap(waiting_[random_.Between<std::size_t>(0, waiting_.size() - 1)], waiting_.back());
    std::vector<std::string> feasible;
    for (const auto& [node, cpus] : free_) {
      if (cpus > 0) feasible.push_back(node);
    }
    REQUIRE_FALSE(feasible.empty());
    const std::string& node = feasible[random_.Between<std::size_t>(0, feasible.size() - 1)];
    --free_[node];
    fleet_.Apply({AppPod(waiting_.back().first, node, waiting_.back().second)});
    waiting_.pop_back();
  }

  [[nodiscard]] bool idle() const { return waiting_.empty(); }
  [[nodiscard]] std::int64_t Unpromised() const {
    std::int64_t cpus = -std::ssize(waiting_);
    for (const auto& entry : free_) cpus += entry.second;
    return cpus;
  }

 private:
  SchedulerFixture& fleet_;
  Random& random_;
  std::map<std::string, int> free_;
  std::vector<std::pair<std::string, int>> waiting_;
};

TEST_CASE("No room is promised twice when pods land on any feasible node, in any order",
          "[scheduler]") {
  int refused = 0;
  ForEachSeed(100, [&](Random& random) {
    SchedulerFixture fleet({TestCluster("a")});
    MemberScheduler member(fleet, random);
    for (int step = 0; step < 30 || !member.idle(); ++step) {
      if (step < 30 && random.Percent(40)) {
        const std::string app = "w" + std::to_string(step);
        const int replicas = random.Between(1, 3);
        const bool reserved = fleet->Confirm(fleet->Schedule(App(app, replicas)).id).ok();
        REQUIRE(reserved == (replicas <= member.Unpromised()));
        refused += reserved ? 0 : 1;
        if (reserved) member.Dispatch(app, replicas);
      } else {
        member.BindOne();
      }
      REQUIRE(Room(fleet) == member.Unpromised());
    }
    CHECK(fleet->ListReservations().empty());
  });
  CHECK(refused > 100);  // Or the fleet was not tight enough to tell.
}

}  // namespace
}  // namespace placement::testing
