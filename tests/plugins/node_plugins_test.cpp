// What the plain model of nodes leaves out: pod-level resources, arguments and GpuPacking.
#include <algorithm>
#include <any>
#include <string>
#include <vector>

#include "placement/plugin_args.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/keys.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using Strategy = NodeResourcesFitArgs::Strategy;

Profile WithArgs(const std::string& plugin, const std::any& args) {
  Profile profile = DefaultProfile();
  profile.args[plugin] = args;
  return profile;
}

// The weighted score, or -1 if the plugin was skipped.
std::int64_t ScoreOf(const Decision& decision, const std::string& node, const std::string& plugin) {
  const std::vector<PluginScore>& scores = AssessmentOf(decision, "a", node).scores;
  const auto found = std::ranges::find(scores, plugin, &PluginScore::plugin);
  return found == scores.end() ? -1 : found->score;
}

TEST_CASE("Pod-level resources replace those of the containers", "[plugins]") {
  struct Row {
    std::string name;
    Amounts container, requests, limits, overhead;
    std::int64_t cpus;
  };
  const auto row = GENERATE(values<Row>({
      {"a request", {{"cpu", "1"}}, {{"cpu", "3"}}, {}, {}, 3},
      {"overhead comes on top", {{"cpu", "1"}}, {{"cpu", "3"}}, {}, {{"cpu", "1"}}, 4},
      {"a limit, if the containers are silent", {}, {}, {{"cpu", "6"}}, {}, 6},
      {"but not if they ask", {{"cpu", "2"}}, {}, {{"cpu", "6"}}, {}, 2},
      {"each resource by itself", {{"cpu", "2"}}, {{"memory", "1Mi"}}, {}, {}, 2},
  }));
  CAPTURE(row.name);
  Request request = TestRequest(1).Requests(row.container);
  PodSpec& spec = request.pod->spec;
  spec.requests = Resources(row.requests);
  spec.limits = Resources(row.limits);
  spec.overhead = Resources(row.overhead);
  Fixture fleet(DefaultProfile(),
                {TestCluster("a"), TestNode("a", "n").Allocatable({{"cpu", "24"}})});
  CHECK(RoomOf(fleet.Explain(request), "a") == 24 / row.cpus);
  fleet.Apply({TestPod("a", "p").With([&](Pod& pod) { pod.spec = spec; }).On("n")});
  CHECK(RoomOf(fleet.Explain(TestRequest(1)), "a") == 24 - row.cpus);
}

TEST_CASE("A pod with a nodeName goes only there", "[plugins]") {
  const Fixture fleet(DefaultProfile(),
                      {TestCluster("a"), TestNode("a", "n1"), TestNode("a", "n2")});
  const Decision decision = fleet.Explain(
      TestRequest(2).With([](Request& request) { request.pod->spec.node_name = "n2"; }));
  CHECK(NodeShares(decision) == "n2:2");
  CHECK(AssessmentOf(decision, "a", "n1").rejected_by == "NodeName");
}

TEST_CASE("Arguments change what the node plugins do", "[plugins]") {
  struct Row {
    std::string name, plugin;
    std::any args;
    Request request;
    std::string without, with;
  };
  const PodAffinityTerm to_web{kHost, LabelSelector{{{"app", "web"}}}};
  const ChangeBatch cluster = {TestCluster("a"), TestNode("a", "n1"),
                               TestNode("a", "n2").Label("disk", "ssd"), TestNode("a", "n3"),
                               TestPod("a", "friend").On("n3").With([&](Pod& pod) {
                                 pod.spec.pod_affinity.required = {to_web};
                               })};
  const NodeSelectorTerm ssd{{{"disk", Operator::kIn, {"ssd"}}}};
  const Request web = TestRequest(1).PodLabel("app", "web");
  const Request device = TestRequest(1).Requests({{"example.com/fpga", "1"}});
  const auto row = GENERATE_COPY(values<Row>({
      {"packing", "NodeResourcesFit", NodeResourcesFitArgs{Strategy::kMostAllocated},
       TestRequest(2), "n1:1 n2:1", "n3:2"},
      {"an ignored resource", "NodeResourcesFit",
       NodeResourcesFitArgs{.ignored_resources = {"example.com/fpga"}}, device, "Unschedulable",
       "n1:1"},
      {"an ignored group", "NodeResourcesFit",
       NodeResourcesFitArgs{.ignored_resource_groups = {"example.com"}}, device, "Unschedulable",
       "n1:1"},
      {"an added requirement", "NodeAffinity", NodeAffinityArgs{std::vector{ssd}}, TestRequest(2),
       "n1:1 n2:1", "n2:2"},
      {"an added preference", "NodeAffinity", NodeAffinityArgs{.added_preferred = {{1, ssd}}},
       TestRequest(1), "n1:1", "n2:1"},
      {"default spread", "PodTopologySpread", PodTopologySpreadArgs{{{"disk"}}}, web, "n3:1",
       "n2:1"},
      {"no weight for required affinity", "InterPodAffinity", InterPodAffinityArgs{0}, web, "n3:1",
       "n1:1"},
      {"residents' preferences ignored", "InterPodAffinity", InterPodAffinityArgs{1, true}, web,
       "n3:1", "n1:1"},
  }));
  CAPTURE(row.name);
  CHECK(NodeShares(Fixture(DefaultProfile(), cluster).Decide(row.request)) == row.without);
  CHECK(NodeShares(Fixture(WithArgs(row.plugin, row.args), cluster).Decide(row.request)) ==
        row.with);
}

TEST_CASE("Balance over three resources is their standard deviation", "[plugins]") {
  const std::string plugin = "NodeResourcesBalancedAllocation";
  const Fixture fleet(WithArgs(plugin, BalancedAllocationArgs{{"cpu", "memory", kGpu}}),
                      {TestCluster("a"), TestNode("a", "n").Allocatable({{kGpu, "1"}})});
  // The shares are 1/4, 1/4 and 1, which deviate by 0.354.
  CHECK(ScoreOf(
            fleet.Explain(TestRequest(1).Requests({{"cpu", "1"}, {"memory", "4Gi"}, {kGpu, "1"}})),
            "n", plugin) == 64);
  CHECK(ScoreOf(fleet.Explain(TestRequest(1).Requests({{"cpu", "1"}, {"memory", "4Gi"}})), "n",
                plugin) == 100);
}

TEST_CASE("InterPodAffinity is listed only once something contributes", "[plugins]") {
  Fixture fleet(DefaultProfile(), {TestCluster("a"), TestNode("a", "n")});
  Request request = TestRequest(1).PodLabel("app", "web");
  request.pod->spec.pod_anti_affinity.preferred = {
      {.topology_key = kHost, .selector = LabelSelector{request.pod->labels}, .weight = 1}};
  CHECK(ScoreOf(fleet.Explain(request), "n", "InterPodAffinity") == -1);
  fleet.Apply({TestPod("a", "p").On("n").Label("app", "web")});
  CHECK(ScoreOf(fleet.Explain(request), "n", "InterPodAffinity") == 0);
}

TEST_CASE("Bad plugin arguments are refused by name", "[plugins]") {
  struct Row {
    std::string plugin;
    std::any args;
    std::string problem;
  };
  const auto shaped = [](const std::vector<NodeResourcesFitArgs::ShapePoint>& shape) {
    return NodeResourcesFitArgs{Strategy::kRequestedToCapacityRatio, {}, shape};
  };
  const auto row = GENERATE_COPY(values<Row>({
      {"NodeResourcesFit", shaped({}), "at least one point"},
      {"NodeResourcesFit", shaped({{50, 1}, {50, 2}}), "must rise"},
      {"NodeResourcesFit", shaped({{101, 1}}), "within 0 to 100"},
      {"NodeResourcesFit", shaped({{0, 11}}), "0 to 10"},
      {"NodeResourcesFit", NodeResourcesFitArgs{.resources = {{"cpu", 0}}}, "resources[0].weight"},
      {"NodeResourcesFit", InterPodAffinityArgs{}, "another type"},
      {"NodePorts", InterPodAffinityArgs{}, "takes no arguments"},
      {"NodeResourcesBalancedAllocation", BalancedAllocationArgs{{"cpu", "cpu"}}, "listed twice"},
      {"NodeAffinity", NodeAffinityArgs{.added_preferred = {{101, {}}}}, "weight"},
      {"PodTopologySpread", PodTopologySpreadArgs{{{"zone", 0}}}, "maxSkew"},
      {"PodTopologySpread", PodTopologySpreadArgs{{{"zone", 1, true, LabelSelector()}}},
       "labelSelector"},
      {"InterPodAffinity", InterPodAffinityArgs{101}, "hardPodAffinityWeight"},
      {"GpuPacking", GpuPackingArgs{""}, "resource"},
      {"LeastAllocated", ClusterAllocationArgs{{{"cpu", 101}}}, "resources[0].weight"},
      {"PreferredClusterAffinity", PreferredClusterAffinityArgs{}, "at least one"},
      {"PreferredClusterAffinity", PreferredClusterAffinityArgs{{{0, {}}}}, "terms[0].weight"},
      {"ClusterLabelValue", ClusterLabelValueArgs{}, "label"},
  }));
  Profile profile = WithArgs(row.plugin, row.args);
  profile.node_scorers.push_back({"GpuPacking"});
  if (BuiltInPlugins().cluster.contains(row.plugin))
    profile.cluster_scorers.push_back({row.plugin});
  CHECK_THAT(Engine::Create({.profile = profile}).status().ToString(),
             ContainsSubstring(row.plugin) && ContainsSubstring(row.problem));
}

TEST_CASE("GpuPacking keeps GPUs usable", "[plugins]") {
  struct Row {
    std::string name;
    ChangeBatch nodes;
    Request request;
    std::string chosen;
  };
  const auto node = [](const char* name, const char* gpus, const char* model = "T4") {
    return TestNode("a", name)
        .Allocatable({{"cpu", "16"}, {kGpu, gpus}})
        .Label("nvidia.com/gpu.product", model);
  };
  const auto task = [](std::int32_t replicas, const char* cpu) {
    return TestRequest(replicas).Requests({{"cpu", cpu}, {kGpu, "1"}});
  };
  const Pod one_gpu = TestPod("a", "p").On("n2").Requests({{"cpu", "1"}, {kGpu, "1"}});
  // Ties go to n1, so each row is won by a preference.
  const auto row = GENERATE_COPY(values<Row>({
      {"it strands no GPU for want of cpu",
       {node("n1", "2"), node("n2", "2").Allocatable({{"cpu", "32"}})},
       task(1, "16"),
       "n2:1"},
      {"a pod without GPUs keeps off them",
       {node("n1", "2"), node("n2", "0")},
       TestRequest(1),
       "n2:1"},
      {"it leaves a whole node whole",
       {node("n1", "8"), node("n2", "8"), one_gpu},
       task(7, "1"),
       "n2:7"},
      {"it breaks up the smaller node", {node("n1", "8"), node("n2", "2")}, task(2, "1"), "n2:2"},
      {"it spares the scarce model",
       {node("n1", "1", "A100"), node("n2", "1"), node("n3", "1")},
       task(1, "1"),
       "n2:1"},
      {"until the other is as scarce",
       {node("n1", "1", "A100"), node("n2", "1"), node("n3", "1")},
       task(2, "1"),
       "n2:1 n1:1"},
  }));
  CAPTURE(row.name);
  Profile profile = DefaultProfile();
  profile.node_scorers = {{"GpuPacking"}};
  Fixture fleet(profile, row.nodes);
  fleet.Apply({TestCluster("a")});
  CHECK(NodeShares(fleet.Decide(row.request)) == row.chosen);
}

}  // namespace
}  // namespace placement::testing
