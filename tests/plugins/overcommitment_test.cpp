#include <string>
#include <vector>

#include "placement/plugin_args.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

Labels Katalyst(const Labels& keys) {
  Labels annotations;
  for (const auto& [key, value] : keys) annotations["katalyst.kubewharf.io/" + key] = value;
  return annotations;
}

Node Annotated(const std::string& published_cpu, const Labels& keys) {
  Node node = TestNode("a", "n").Allocatable({{"cpu", published_cpu}, {"pods", "1M"}});
  node.annotations = Katalyst(keys);
  return node;
}

CustomNodeResource Policies(const std::string& cpu, const std::string& memory = "None") {
  return {"a", "n",
          Katalyst({{"overcommit_cpu_manager", cpu}, {"overcommit_memory_manager", memory}})};
}

std::vector<Container> Guaranteed(const std::vector<std::string>& cpus) {
  std::vector<Container> containers;
  for (const std::string& cpu : cpus)
    containers.push_back({.limits = Resources({{"cpu", cpu}, {"memory", "1Mi"}})});
  return containers;
}

Pod Resident(const std::string& name, const PodSpec& spec) {
  return TestPod("a", name).With([&](Pod& pod) { pod.spec = spec; }).On("n");
}

Request Shared(const std::string& cpu) { return TestRequest(1).Requests({{"cpu", cpu}}); }

Request Pinning(const std::vector<std::string>& cpus) {
  return TestRequest(1).With(
      [&](Request& request) { request.pod->spec.containers = Guaranteed(cpus); });
}

// The millicores that shared pods can still have.
std::int64_t Free(const Engine& engine, const Snapshot& snapshot) {
  return RoomOf(engine.Decide(snapshot, Shared("1m"), {.explain = true}), "a");
}
std::int64_t Free(const Fixture& fleet) { return Free(fleet.engine(), fleet.GetSnapshot()); }

// 16 cores stretched twice, of which 4 are pinned and 16 are shared out.
ChangeBatch BusyNode(const std::string& published_cpu = "28") {
  return {
      TestCluster("a"),
      Annotated(published_cpu, {{"cpu_overcommit_ratio", "2"}, {"original_allocatable_cpu", "16"}}),
      Policies("static"), Resident("pinned", {Guaranteed({"4"})}),
      TestPod("a", "shared").On("n").Requests({{"cpu", "16"}})};
}

TEST_CASE("The overcommit ratio is the least of those given, and at least 1", "[plugins]") {
  struct Row {
    std::string configured, realtime, predicted;
    std::int64_t free;
    bool warns = false;
  };
  const auto row = GENERATE(values<Row>({
      {"", "3", "", 4000},
      {"2", "", "", 8000},
      {"2", "1.5", "", 6000},
      {"2", "3", "", 8000},
      {"0.5", "", "", 4000},
      {"2", "0.8", "", 4000},
      {"2", "x", "", 4000},
      {"x", "", "", 4000, true},
      {"NaN", "", "", 4000, true},
      {"Inf", "", "", 4000, true},
      {"2", "1.8", "1.4", 5600},
      {"2.01", "", "", 8040},
  }));
  CAPTURE(row.configured, row.realtime, row.predicted);
  Labels keys = {{"original_allocatable_cpu", "4"},
                 {"cpu_overcommit_ratio", row.configured},
                 {"realtime_cpu_overcommit_ratio", row.realtime},
                 {"predict_cpu_overcommit_ratio", row.predicted}};
  std::erase_if(keys, [](const auto& entry) { return entry.second.empty(); });
  const Fixture fleet(DefaultProfile(), {TestCluster("a"), Annotated("99", keys)});
  CHECK(Free(fleet) == row.free);
  CHECK(fleet.Decide(Shared("1")).warnings.size() == (row.warns ? 1U : 0U));
}

TEST_CASE("Only the whole cores of a Guaranteed pod are pinned", "[plugins]") {
  struct Row {
    std::string name;
    PodSpec spec;
    std::int64_t requested, pinned;
  };
  const auto row = GENERATE(values<Row>({
      {"containers add up", {Guaranteed({"2", "1"})}, 3000, 3000},
      {"a fraction pins nothing", {Guaranteed({"2", "500m"})}, 2500, 2000},
      {"nor does more than a core", {Guaranteed({"1500m"})}, 1500, 0},
      {"the largest init container", {Guaranteed({"1"}), Guaranteed({"4"})}, 4000, 4000},
      {"a request under its limit",
       {{{"", Resources({{"cpu", "2"}}), Resources({{"cpu", "4"}, {"memory", "1Mi"}})}}},
       2000,
       0},
      {"overhead is shared", {Guaranteed({"2"}), {}, Resources({{"cpu", "250m"}})}, 2250, 2000},
  }));
  CAPTURE(row.name);
  const Fixture fleet(
      DefaultProfile(),
      {TestCluster("a"), Policies("static"), Resident("p", row.spec),
       Annotated("32", {{"cpu_overcommit_ratio", "2"}, {"original_allocatable_cpu", "16"}})});
  CHECK(Free(fleet) == (16000 - row.pinned) * 2 - (row.requested - row.pinned));
}

TEST_CASE("A pinned core takes its ratio out of the shared room", "[plugins]") {
  struct Row {
    std::string name;
    Request request;
    std::int64_t copies;
    std::string rejected_by;
  };
  const auto row = GENERATE(values<Row>({
      {"an exact shared fit", Shared("8"), 1, ""},
      {"a millicore more", Shared("8001m"), 0, "NodeResourcesFit"},
      {"an exact pinned fit", Pinning({"4"}), 1, ""},
      {"a core more, which the published amount would allow", Pinning({"5"}), 0,
       "NodeOvercommitment"},
      {"the shared part of a pinning pod counts", Pinning({"4", "500m"}), 0, "NodeOvercommitment"},
      {"pinned copies", Pinning({"1"}), 4, ""},
      {"shared copies", Shared("1500m"), 5, ""},
  }));
  CAPTURE(row.name);
  const Fixture fleet(DefaultProfile(), BusyNode());
  const Decision decision = fleet.Explain(row.request);
  CHECK(RoomOf(decision, "a") == row.copies);
  const Assessment& node = AssessmentOf(decision, "a", "n");
  CHECK(node.rejected_by == row.rejected_by);
  if (row.rejected_by == "NodeOvercommitment")
    CHECK(node.reasons == std::vector<std::string>{"node overcommitment insufficient cpu"});
}

TEST_CASE("Pinned cores follow the pods and the policy", "[plugins]") {
  // The published amount is generous, so that the plugin alone decides.
  Fixture fleet(DefaultProfile(), BusyNode("32"));
  REQUIRE(Free(fleet) == 8000);
  SECTION("placing and releasing, each twice") {
    Fork fork(fleet.GetSnapshot());
    const Request request = Pinning({"2"});
    for (int i = 0; i < 2; ++i) {
      CHECK(fleet.engine().Place(fork, request).scheduled());
      CHECK(Free(fleet.engine(), fork.GetSnapshot()) == 4000);
    }
    for (int i = 0; i < 2; ++i) {
      fleet.engine().Release(fork, request.workload);
      CHECK(Free(fleet.engine(), fork.GetSnapshot()) == 8000);
    }
  }
  SECTION("a pod arrives") {
    fleet.Apply({Resident("new", {Guaranteed({"2"})})});
    CHECK(Free(fleet) == 4000);
  }
  SECTION("the pinned pod goes") {
    fleet.Apply({DeletePod("a", "pinned")});
    CHECK(Free(fleet) == 16000);
  }
  SECTION("another cpu policy pins nothing") {
    fleet.Apply({Policies(GENERATE("none", "Static"))});
    CHECK(Free(fleet) == 12000);
    CHECK(fleet.Decide(Pinning({"5"})).scheduled());
  }
  SECTION("nor does a node without policies") {
    fleet.Apply({Deletion{Deletion::Kind::kCustomNodeResource, "a", "", "n"}});
    CHECK(Free(fleet) == 12000);
  }
}

TEST_CASE("Static memory and a memory ratio close a node to every pod", "[plugins]") {
  const auto refusal = [](const char* policy, const char* ratio) {
    const Fixture fleet(DefaultProfile(), {TestCluster("a"), Policies("none", policy),
                                           Annotated("4", {{"memory_overcommit_ratio", ratio}})});
    const std::vector<std::string> reasons =
        AssessmentOf(fleet.Explain(TestRequest(1).Requests({})), "a", "n").reasons;
    return reasons.empty() ? "" : reasons.front();
  };
  CHECK_THAT(refusal("Static", "1.2"), ContainsSubstring("memoryManager and memoryOvercommit"));
  CHECK(refusal("Static", "1") == "");
  CHECK(refusal("static", "1.2") == "");
}

TEST_CASE("A ratio is applied exactly once", "[plugins]") {
  struct Row {
    std::string name, published;
    Labels keys;
    std::int64_t free, free_if_applied_to_unscaled;
  };
  const std::string original = "original_allocatable_cpu";
  auto row = GENERATE_COPY(values<Row>({
      {"scaled by the webhook", "32", {{original, "16"}}, 32000, 32000},
      {"the realtime cap fell",
       "32",
       {{original, "16"}, {"realtime_cpu_overcommit_ratio", "1.5"}},
       24000,
       24000},
      {"the published amount lags", "24", {{original, "16"}}, 24000, 24000},
      {"never scaled", "16", {}, 16000, 32000},
      {"an unreadable original", "32", {{original, "many"}}, 0, 0},
  }));
  CAPTURE(row.name);
  row.keys["cpu_overcommit_ratio"] = "2";
  const ChangeBatch changes = {TestCluster("a"), Annotated(row.published, row.keys)};
  CHECK(Free(Fixture(DefaultProfile(), changes)) == row.free);
  Profile profile = DefaultProfile();
  profile.args["NodeOvercommitment"] = NodeOvercommitmentArgs{.apply_to_unscaled_nodes = true};
  Fixture fleet(profile, changes);
  fleet.Apply(changes);
  CHECK(Free(fleet) == row.free_if_applied_to_unscaled);
}

TEST_CASE("An unscaled node's memory is stretched too, if that is asked for", "[plugins]") {
  Profile profile = DefaultProfile();
  profile.args["NodeOvercommitment"] = NodeOvercommitmentArgs{.apply_to_unscaled_nodes = true};
  const Fixture fleet(profile,
                      {TestCluster("a"), Annotated("4", {{"memory_overcommit_ratio", "1.5"}})});
  CHECK(RoomOf(fleet.Explain(TestRequest(1).Requests({{"memory", "1Gi"}})), "a") == 24);
}

}  // namespace
}  // namespace placement::testing
