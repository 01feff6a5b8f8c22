// From a registry and a profile to an engine, and the state that its plugins are given.

#include <functional>
#include <memory>
#include <string>

#include "cache/columns/symbol_table.hpp"
#include "placement/plugin/node_plugin.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

struct FavourArgs {
  std::string node = "n1";
};

// Gives one node 10 points.
class Favour final : public PerNodeScorer {
 public:
  explicit Favour(FavourArgs args) : args_(std::move(args)) {}

  static Status Check(const FavourArgs& args) {
    return args.node.empty() ? Status::Invalid("node", "is empty") : Status();
  }
  Status Validate(const Request& request) const override {
    return request.replicas > 3 ? Status::Invalid("replicas", "is more than 3") : Status();
  }
  std::int32_t ScoreNode(const NodeCycle& /*cycle*/, const NodeBlock& nodes,
                         std::size_t row) const override {
    return nodes.name(row) == args_.node ? 10 : 0;
  }

 private:
  FavourArgs args_;
};

EngineOptions WithFavour() {
  EngineOptions options;
  options.registry.node["Favour"] = FactoryOf<Favour, FavourArgs>();
  options.profile.node_scorers = {{"Favour"}};
  return options;
}

ChangeBatch TwoNodes() { return {TestCluster("a"), TestNode("a", "n1"), TestNode("a", "n2")}; }

TEST_CASE("A profile that cannot work is refused, and the error says why", "[framework]") {
  struct Row {
    std::string name;
    std::function<void(Profile&)> edit;
    std::string error;
  };
  const auto row = GENERATE(values<Row>({
      {"an unknown plugin", [](Profile& p) { p.node_filters = {"Nope"}; }, "no plugin \"Nope\""},
      {"a plugin of the other level", [](Profile& p) { p.cluster_filters = {"NodePorts"}; },
       "no plugin \"NodePorts\""},
      {"no divider", [](Profile& p) { p.divider.clear(); }, "no plugin \"\""},
      {"a scorer as a filter", [](Profile& p) { p.node_filters = {"Favour"}; },
       "is not a node filter"},
      {"a scorer as a permitter", [](Profile& p) { p.permitters = {"Favour"}; },
       "is not a permitter"},
      {"a plugin listed twice",
       [](Profile& p) {
         p.node_scorers.push_back({"Favour", 2});
       },
       "listed twice"},
      {"a weight of 0", [](Profile& p) { p.node_scorers[0].weight = 0; }, "Favour: weight"},
      {"too great a weight", [](Profile& p) { p.node_scorers[0].weight = kMaxPluginWeight + 1; },
       "Favour: weight"},
      {"arguments for no plugin", [](Profile& p) { p.args["Nope"] = 1; }, "no such plugin"},
      {"arguments for a plugin without any", [](Profile& p) { p.args["NodePorts"] = 1; },
       "NodePorts: takes no arguments"},
      {"arguments of another type", [](Profile& p) { p.args["Favour"] = 1; }, "another type"},
      {"arguments that the plugin refuses", [](Profile& p) { p.args["Favour"] = FavourArgs{""}; },
       "Favour: node: is empty"},
      {"a null extender", [](Profile& p) { p.extenders.emplace_back(); }, "extenders"},
  }));
  CAPTURE(row.name);
  EngineOptions options = WithFavour();
  row.edit(options.profile);
  CHECK_THAT(Engine::Create(options).status().ToString(), ContainsSubstring(row.error));
}

TEST_CASE("A plugin gets its arguments, or else their defaults", "[framework]") {
  EngineOptions options = WithFavour();
  CHECK(NodeShares(Fixture(options, TwoNodes()).Decide(TestRequest(1))) == "n1:1");
  options.profile.args["Favour"] = FavourArgs{"n2"};
  CHECK(NodeShares(Fixture(options, TwoNodes()).Decide(TestRequest(1))) == "n2:1");
}

TEST_CASE("A node's total is the sum of its weighted scores", "[framework]") {
  EngineOptions options = WithFavour();
  options.registry.node["Other"] = FactoryReturning(std::make_shared<Favour>(FavourArgs{"n2"}));
  options.profile.node_scorers = {{"Favour", 2}, {"Other", 7}};
  const Decision decision = Fixture(options, TwoNodes()).Explain(TestRequest(1));
  CHECK(NodeShares(decision) == "n2:1");
  CHECK(AssessmentOf(decision, "a", "n1").score == 20);
  CHECK(AssessmentOf(decision, "a", "n2").score == 70);
}

TEST_CASE("A plugin is made once for all its points, and not at all if unlisted", "[framework]") {
  EngineOptions options;
  int made = 0;
  const PluginFactory counted =
      [&made, stock = options.registry.node.at("NodeAffinity")](const std::any& args) {
        ++made;
        return stock(args);
      };
  options.registry.node["NodeAffinity"] = counted;
  options.registry.node["Unlisted"] = counted;
  REQUIRE(Engine::Create(options).ok());
  CHECK(made == 1);
}

TEST_CASE("A plugin can refuse a request as invalid", "[framework]") {
  const Fixture fleet(WithFavour(), TwoNodes());
  CHECK_THAT(fleet.engine().Validate(TestRequest(4)).ToString(), ContainsSubstring("more than 3"));
  CHECK(Shares(fleet.Decide(TestRequest(4))) == "InvalidRequest");
  CHECK(Shares(fleet.Decide(TestRequest(3))) == "a:3");
}

TEST_CASE("Cycle state holds one value of each type, and falls back on its parent", "[framework]") {
  CycleState parent;
  const int* address = &parent.Put(1);
  parent.Put(std::string("text"));
  parent.Put(std::make_unique<int>(5));
  CHECK(parent.Find<int>() == address);
  CHECK(*parent.Get<std::unique_ptr<int>>() == 5);
  CHECK(parent.Find<double>() == nullptr);
  CHECK_THROWS_AS(parent.Get<double>(), std::logic_error);

  CycleState child(&parent);
  CHECK(child.Get<std::string>() == "text");
  CHECK_THROWS_AS(child.Change<int>(), std::logic_error);
  child.Put(2);
  child.Put(3);
  ++child.Change<int>();
  CHECK(child.Get<int>() == 4);
  CHECK(parent.Get<int>() == 1);
}

TEST_CASE("Symbols of departed objects and past requests do not pile up", "[framework]") {
  constexpr int kRounds = 3000;
  constexpr int kLabels = 10;
  Fixture fleet(DefaultProfile(), TwoNodes());
  const Snapshot old = fleet.GetSnapshot();
  for (int round = 0; round < kRounds; ++round) {
    const std::string name = "brief" + std::to_string(round);
    TestNode node("a", name);
    TestPod pod("a", name);
    TestRequest request(1);
    for (int label = 0; label < kLabels; ++label) {
      const std::string value = name + '-' + std::to_string(label);
      node.Label("node" + value, "x");
      pod.Label("pod" + value, "x");
      request.PodLabel("request" + value, "x");
    }
    fleet.Apply({node, pod.On(name)});
    if (!fleet.Decide(request).scheduled()) FAIL("no place in round " << round);
    fleet.Apply({DeletePod("a", name), DeleteNode("a", name)});
  }
  // Each kind of object alone brought in kRounds * kLabels.
  const auto& table = static_cast<const SymbolTable&>(FleetView(old).interner());
  CHECK(table.size() < kRounds * kLabels / 4);
  const Request pinned = TestRequest(1).NodeSelector("kubernetes.io/hostname", "n2");
  CHECK(NodeShares(fleet.engine().Decide(old, pinned)) == "n2:1");
}

}  // namespace
}  // namespace placement::testing
