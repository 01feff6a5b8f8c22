// The engine redoes only what the last replica changed. The model starts again each time.
#include <map>
#include <string>
#include <vector>

#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checker.hpp"
#include "tests/support/keys.hpp"
#include "tests/support/node_model.hpp"
#include "tests/support/random.hpp"

namespace placement::testing {
namespace {

using Strategy = NodeResourcesFitArgs::Strategy;

// Draws the objects of one cluster.
class Draw {
 public:
  Draw(Random& random, int nodes)
      : random_(random),
        nodes_(nodes),
        // Amounts above 2^44 and 2^53 leave the vectorised loops.
        byte_unit_(std::int64_t{1} << random.OneOf({28, 28, 28, 28, 42, 49})),
        rule_chance_(random.OneOf({5, 15, 30})) {}

  Node MakeNode(int index) {
    Node node = TestNode("c", "n" + std::to_string(index));
    node.allocatable["cpu"] =
        Quantity::FromMillis(random_.OneOf({0, 2000, 3900, 4000, 8000, 8000, 16000}));
    node.allocatable["memory"] = Bytes(4, 63);
    node.allocatable["pods"] = Quantity::FromUnits(random_.OneOf({2, 5, 110, 110}));
    if (random_.Percent(70)) node.allocatable["ephemeral-storage"] = Bytes(0, 30);
    if (random_.Percent(50)) node.allocatable[kGpu] = Quantity::FromUnits(random_.Between(1, 8));
    if (random_.Percent(93)) node.labels["zone"] = random_.OneOf({"a", "b", "c", ""});
    if (random_.Percent(90)) node.labels["rack"] = std::to_string(random_.Between(0, nodes_ / 3));
    if (random_.Percent(3)) node.labels[kHost] = "shared";
    node.unschedulable = random_.Percent(4);
    for (const char* key : {"x", "y"}) {
      if (random_.Percent(15)) node.taints.push_back({key, random_.OneOf({"", "v"}), Effect()});
    }
    if (random_.Percent(40)) node.images.push_back({"app:1", 900'000'000});
    if (random_.Percent(20)) node.images.push_back({"host:5000/tool:latest", 3'000'000'000});
    return node;
  }

  Pod MakeResident(int index) {
    const PodTemplate pod = MakeTemplate(std::max(1, rule_chance_ * 5 / std::max(nodes_, 10)));
    Pod resident{"c",
                 Space(),
                 "p" + std::to_string(index),
                 pod.labels,
                 pod.spec,
                 random_.Percent(5),
                 random_.Percent(10)};
    resident.spec.node_name = NodeName();
    return resident;
  }

  PodTemplate MakeIncoming() {
    PodTemplate pod = MakeTemplate(rule_chance_);
    PodSpec& spec = pod.spec;
    if (random_.Percent(10)) spec.node_selector["zone"] = "a";
    while (random_.Percent(20)) {
      if (!spec.required_node_affinity) spec.required_node_affinity.emplace();
      spec.required_node_affinity->push_back(NodeTerm());
    }
    while (random_.Percent(30))
      spec.preferred_node_affinity.push_back({random_.Between(1, 100), NodeTerm()});
    if (random_.Percent(30)) spec.tolerations.push_back({"x", "v", false, Effect()});
    if (random_.Percent(20))
      spec.tolerations.push_back({.key = random_.OneOf({"", "y"}), .any_value = true});
    for (const char* key : {"zone", "rack", kHost}) {
      for (const bool hard : {true, false}) {
        if (!random_.Percent(rule_chance_)) continue;
        TopologySpreadConstraint rule{key, random_.Between(1, 3), hard, PodSelector()};
        if (rule.selector && random_.Percent(20)) rule.match_label_keys = {"version"};
        if (hard && random_.Percent(20)) rule.min_domains = random_.Between(2, 5);
        rule.honor_node_affinity = random_.Percent(70);
        rule.honor_node_taints = random_.Percent(30);
        spec.topology_spread.push_back(rule);
      }
    }
    return pod;
  }

  NodeResourcesFitArgs MakeFitArgs() {
    NodeResourcesFitArgs args{random_.OneOf({Strategy::kLeastAllocated, Strategy::kMostAllocated,
                                             Strategy::kRequestedToCapacityRatio})};
    if (random_.Percent(50)) {
      for (const char* name : {"cpu", "memory", "ephemeral-storage", kGpu}) {
        if (random_.Percent(70)) args.resources.push_back({name, random_.Between(1, 100)});
      }
    }
    if (args.strategy != Strategy::kRequestedToCapacityRatio) return args;
    for (int x = random_.Between(0, 30); x <= 100; x += random_.Between(1, 70))
      args.shape.push_back({x, random_.Between(0, 10)});
    return args;
  }

  std::string Space() { return random_.OneOf({"default", "default", "default", "other"}); }

 private:
  Quantity Bytes(std::int64_t low, std::int64_t high) {
    const std::int64_t units = random_.Between(low, high);
    return Quantity::FromUnits(units * byte_unit_ + random_.Between(0, 1));
  }
  TaintEffect Effect() {
    return random_.OneOf({TaintEffect::kNoSchedule, TaintEffect::kNoExecute,
                          TaintEffect::kPreferNoSchedule, TaintEffect::kPreferNoSchedule});
  }
  std::string NodeName() { return "n" + std::to_string(random_.Between(0, nodes_ - 1)); }

  NodeSelectorTerm NodeTerm() {
    if (random_.Percent(15))
      return {
          .match_fields = {
              {"metadata.name", random_.OneOf({Operator::kIn, Operator::kNotIn}), {NodeName()}}}};
    return {{random_.OneOf<Requirement>({{"zone", Operator::kIn, {"a", "b"}},
                                         {"zone", Operator::kNotIn, {"a"}},
                                         {"rack", Operator::kExists},
                                         {"rack", Operator::kDoesNotExist},
                                         {"rack", Operator::kGt, {"1"}},
                                         {"rack", Operator::kLt, {"40"}}})}};
  }

  std::optional<LabelSelector> PodSelector() {
    if (random_.Percent(5)) return std::nullopt;
    if (random_.Percent(5)) return LabelSelector();
    if (random_.Percent(15))
      return LabelSelector{.match_expressions = {{"app", Operator::kNotIn, {"db"}}}};
    return LabelSelector{.match_labels = {{"app", random_.OneOf({"web", "web", "db"})}}};
  }

  PodAffinityTerm PodTerm(std::int32_t weight) {
    PodAffinityTerm term{.topology_key = random_.OneOf({"zone", "rack", kHost}),
                         .selector = PodSelector(),
                         .weight = weight};
    if (random_.Percent(15)) term.namespaces = {"other"};
    if (random_.Percent(15))
      term.namespace_selector =
          random_.Percent(50) ? LabelSelector() : LabelSelector{{{"team", "a"}}};
    if (term.selector && random_.Percent(20))
      (random_.Percent(50) ? term.match_label_keys : term.mismatch_label_keys) = {"version"};
    return term;
  }

  Container MakeContainer() {
    Container container{.image = random_.OneOf({"app:1", "host:5000/tool", "rare:1"})};
    ResourceList& amounts = random_.Percent(80) ? container.requests : container.limits;
    if (random_.Percent(80))
      amounts["cpu"] = Quantity::FromMillis(random_.OneOf({0, 50, 250, 333, 1000}));
    if (random_.Percent(80)) amounts["memory"] = Bytes(0, 3);
    if (random_.Percent(8)) amounts["ephemeral-storage"] = Bytes(0, 3);
    if (random_.Percent(8)) container.limits[kGpu] = Quantity::FromUnits(1);
    if (random_.Percent(25)) {
      container.ports.push_back({80, random_.OneOf({0, 80, 80}),
                                 random_.OneOf({Protocol::kTcp, Protocol::kUdp}),
                                 random_.OneOf({"", "0.0.0.0", "10.0.0.1", "10.0.0.2"})});
    }
    return container;
  }

  PodTemplate MakeTemplate(int term_chance) {
    PodTemplate pod{.labels = {{"app", random_.OneOf({"web", "web", "db"})}}};
    if (random_.Percent(70)) pod.labels["version"] = random_.OneOf({"1", "2"});
    PodSpec& spec = pod.spec;
    for (int i = random_.OneOf({1, 1, 2}); i > 0; --i) spec.containers.push_back(MakeContainer());
    for (int i = random_.OneOf({0, 0, 0, 1, 2}); i > 0; --i) {
      spec.init_containers.push_back(MakeContainer());
      spec.init_containers.back().sidecar = random_.Percent(50);
    }
    if (random_.Percent(10)) spec.overhead["cpu"] = Quantity::FromMillis(120);
    spec.host_network = random_.Percent(10);
    for (PodAffinity* affinity : {&spec.pod_affinity, &spec.pod_anti_affinity}) {
      while (random_.Percent(term_chance)) affinity->required.push_back(PodTerm(0));
      while (random_.Percent(term_chance))
        affinity->preferred.push_back(PodTerm(random_.Between(1, 100)));
    }
    return pod;
  }

  Random& random_;
  int nodes_;
  std::int64_t byte_unit_;
  int rule_chance_;
};

std::string Spell(const Assessment& node) {
  std::string text = node.name + " " + node.rejected_by + " " + std::to_string(node.score);
  for (const std::string& reason : node.reasons) text += ", " + reason;
  for (const auto& [plugin, score] : node.scores) {
    // Whether an idle InterPodAffinity is listed has a test of its own.
    if (score != 0 || plugin != "InterPodAffinity")
      text += ", " + plugin + " " + std::to_string(score);
  }
  return text;
}

// Places two workloads in turn, and counts in `seen` the plugins that refused or scored a node.
void CompareWithModel(Random& random, int nodes, int most_replicas,
                      std::map<std::string, int>& seen) {
  Draw draw(random, nodes);
  Member member{TestCluster("c")};
  for (int i = 0; i < nodes; ++i) member.nodes.push_back(draw.MakeNode(i));
  for (int i = random.Between(0, nodes); i > 0; --i) member.pods.push_back(draw.MakeResident(i));
  const std::vector<Namespace> spaces = {{"c", "default", {{"team", "a"}}},
                                         {"c", "other", {{"team", "b"}}}};
  const NodeResourcesFitArgs fit = draw.MakeFitArgs();
  Profile profile = DefaultProfile();
  profile.args["NodeResourcesFit"] = fit;
  ChangeBatch changes = ChangesOf({member});
  for (const Namespace& space : spaces) changes.emplace_back(space);
  random.Shuffle(changes);
  const Fixture fixture(profile, changes);
  Fork fork(fixture.GetSnapshot());
  NodeModel model(member.nodes, member.pods, spaces, fit);

  for (const char* name : {"first", "second"}) {
    const std::string space = draw.Space();
    Request request = TestRequest(random.Between(1, most_replicas)).Named(name).InNamespace(space);
    request.pod = draw.MakeIncoming();
    CAPTURE(name, nodes, request.replicas);
    REQUIRE(fixture.engine().Validate(request).ToString() == "ok");
    const Decision explained =
        fixture.engine().Decide(fork.GetSnapshot(), request, {.explain = true});
    for (const Assessment& node : model.Assess(space, *request.pod)) {
      REQUIRE(Spell(AssessmentOf(explained, "c", node.name)) == Spell(node));
      ++seen["refused by " + node.rejected_by];
      for (const auto& [plugin, score] : node.scores) seen[plugin] += score > 0 ? 1 : 0;
    }

    const std::vector<NodeDecision> expected = model.Place(space, *request.pod, request.replicas);
    const std::int32_t fitted = ReplicasOn(expected);
    REQUIRE(explained.scheduled() == (fitted == request.replicas));
    ++seen[explained.scheduled() ? "all fit" : fitted > 0 ? "some fit" : "none fit"];
    if (fitted == 0) continue;
    request.replicas = fitted;
    const Decision decision = fixture.engine().Place(fork, request);
    REQUIRE(decision.scheduled());
    REQUIRE(Describe(decision.clusters.front().nodes) == Describe(expected));
  }
}

TEST_CASE("Replicas go to the nodes that a plain model picks", "[plugins]") {
  std::map<std::string, int> seen;
  ForEachSeed(200,
              [&](Random& random) { CompareWithModel(random, random.Between(1, 16), 14, seen); });
  for (const char* plugin : {"NodeUnschedulable", "TaintToleration", "NodeAffinity", "NodePorts",
                             "NodeResourcesFit", "PodTopologySpread", "InterPodAffinity"}) {
    CAPTURE(plugin);
    CHECK(seen[std::string("refused by ") + plugin] >= 5);
  }
  for (const char* kind :
       {"all fit", "some fit", "none fit", "NodeAffinity", "NodeResourcesFit", "PodTopologySpread",
        "InterPodAffinity", "NodeResourcesBalancedAllocation", "ImageLocality"}) {
    CAPTURE(kind);
    CHECK(seen[kind] >= 10);
  }
}

TEST_CASE("Replicas go to the nodes that a plain model picks, across blocks", "[plugins]") {
  std::map<std::string, int> seen;
  ForEachSeed(10, [&](Random& random) {
    CompareWithModel(random, random.OneOf({70, 256, 257, 600}), 10, seen);
  });
  CHECK(seen["all fit"] >= 5);
  CHECK(seen["PodTopologySpread"] > 0);
  CHECK(seen["InterPodAffinity"] > 0);
}

}  // namespace
}  // namespace placement::testing
