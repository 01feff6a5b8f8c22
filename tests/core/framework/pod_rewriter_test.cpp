#include "placement/plugin/cluster_plugin.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "placement/testing/scheduler_fixture.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {

namespace {

using Catch::Matchers::ContainsSubstring;

// A cluster's label "cpus" says what each pod gets there, and "none" refuses the pod.
struct Resizer final : PodRewriter {
  std::vector<std::uint32_t> Classify(const Request& /*request*/, const FleetView& fleet,
                                      CycleState& /*state*/) const override {
    std::vector<std::uint32_t> numbers(fleet.block_count() * kBlockRows);
    fleet.block(0).flags().present.ForEach([&](std::size_t row) {
      const Labels& labels = fleet.cluster(SlotAt(0, row)).object().labels;
      if (labels.contains("cpus"))
        numbers[row] = static_cast<unsigned char>(labels.at("cpus").front());
    });
    return numbers;
  }

  Outcome RewritePods(const CycleState& /*state*/, const ClusterView& cluster,
                      Request& request) const override {
    ++rewrites;
    const std::string& cpus = cluster.object().labels.at("cpus");
    if (cpus == "none") return {.refusal = {"no pods here"}};
    if (cpus == "x") request.pod.reset();
    if (request.pod) request.pod->spec.containers.front().requests = Resources({{"cpu", cpus}});
    return {.warnings = {"resized"}};
  }

  mutable int rewrites = 0;
};

EngineOptions Resizing(const std::shared_ptr<Resizer>& resizer = std::make_shared<Resizer>()) {
  EngineOptions options;
  options.registry.cluster["Resizer"] = FactoryReturning(resizer);
  options.profile.pod_rewriters = {"Resizer"};
  return options;
}

TEST_CASE("Each cluster is judged by its own pods, and like clusters share them", "[framework]") {
  const auto resizer = std::make_shared<Resizer>();
  const Fixture fleet(
      Resizing(resizer),
      {TestCluster("plain"), TestNode("plain", "n"), TestCluster("double").Label("cpus", "2"),
       TestNode("double", "n"), TestCluster("summary").Label("cpus", "2").Room(6),
       TestCluster("refusing").Label("cpus", "none").Room(50)});
  const Decision decision = fleet.Explain(TestRequest(9));
  CHECK(Shares(decision) == "double:2 plain:4 summary:3");
  CHECK(resizer->rewrites == 2);
  CHECK(decision.warnings == std::vector<std::string>{"resized"});
  CHECK(ExplanationOf(decision, "refusing").limited_by == "no pods here");
  CHECK(Shares(fleet.Decide(TestRequest(10))) == "Unschedulable");
  CHECK(Shares(fleet.Decide(TestRequest(12).Previous({{"refusing", 3}}))) ==
        "double:2 plain:4 refusing:3 summary:3");
}

TEST_CASE("A reservation holds the cluster's own pods", "[framework]") {
  const SchedulerFixture fleet({TestCluster("a").Label("cpus", "3"), TestNode("a", "n")},
                               {.engine = Resizing()});
  CHECK(PhaseOf(fleet->Schedule(TestRequest(1))) == "Reserved");
  CHECK(PhaseOf(fleet->Schedule(TestRequest(1).Named("second"))) == "Failed");
}

TEST_CASE("A pod rewriter may not drop the pod", "[framework]") {
  const Decision decision =
      Fixture(Resizing(), {TestCluster("a").Label("cpus", "x")}).Decide(TestRequest(1));
  REQUIRE(Shares(decision) == "PluginError");
  CHECK_THAT(decision.failure->message,
             ContainsSubstring("Resizer failed: it added or removed a pod"));
}

}  // namespace

}  // namespace placement::testing
