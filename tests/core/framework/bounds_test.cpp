// The engine trusts a scorer's bounds only as far as its scores bear them out.

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "placement/plugin/node_plugin.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/support/random.hpp"

namespace placement::testing {
namespace {

// Scores and bounds by node, the bounds at times too high, and at times missing for a block.
struct Overrater final : PerNodeScorer {
  Plan PreScoreCluster(NodeCycle& /*cycle*/) const override { return {.bounded = bounded}; }
  std::int32_t ScoreNode(const NodeCycle& cycle, const NodeBlock& nodes,
                         std::size_t row) const override {
    const std::int64_t slots = nodes.resource(cycle.interner.pods()).free[row];
    return scores.at(nodes.name(row)) - static_cast<std::int32_t>(110 - slots);
  }
  bool Bound(const NodeCycle& cycle, const NodeBlock& nodes, const RowMask& rows,
             RowValues& bounds) const override {
    ++*asked;
    rows.ForEach([&](std::size_t row) {
      bounds[row] = ScoreNode(cycle, nodes, row) + excess.at(nodes.name(row));
    });
    return nodes.index() != unbounded_block;
  }

  std::map<std::string, std::int32_t> scores, excess;
  std::size_t unbounded_block = 0;
  bool bounded = false;
  std::shared_ptr<int> asked = std::make_shared<int>(0);
};

TEST_CASE("However loose a scorer's bounds are, they change no choice", "[framework][property]") {
  ForEachSeed(12, [](Random& random) {
    Overrater plugin;
    plugin.unbounded_block = static_cast<std::size_t>(random.Between(0, 5));
    const int chance = random.OneOf({0, 2, 30, 100});
    ChangeBatch changes = {TestCluster("a")};
    for (int i = random.OneOf({3, 300, 700}); i > 0; --i) {
      const std::string name = "n" + std::to_string(i * 37 % 701);
      changes.emplace_back(TestNode("a", name));
      plugin.scores[name] = random.Between(50, 90);
      plugin.excess[name] = random.Percent(chance) ? random.Between(1, 10) : 0;
    }
    const auto picks = [&](bool bounded) {
      plugin.bounded = bounded;
      EngineOptions options;
      options.registry.node["Overrater"] = FactoryReturning(std::make_shared<Overrater>(plugin));
      options.profile.node_scorers = {{"Overrater", 3}};
      std::string text;
      const Decision decision = Fixture(options, changes).Explain(TestRequest(12));
      for (const NodeDecision& node : decision.clusters.at(0).nodes)
        text += node.name + ':' + std::to_string(node.replicas) + '@' + std::to_string(node.score) +
                ' ';
      return text;
    };
    const std::string exact = picks(false);
    CHECK(*plugin.asked == 0);
    CHECK(picks(true) == exact);
    CHECK(*plugin.asked > 0);
  });
}

}  // namespace
}  // namespace placement::testing
