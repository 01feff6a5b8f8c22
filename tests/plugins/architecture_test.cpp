#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "placement/plugin_args.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using Args = NodeAffinityScoringArgs;
using Catch::Matchers::ContainsSubstring;

constexpr const char* kArch = "kubernetes.io/arch";

Args ShopConfiguration() {
  return {.namespace_selector = {{{"placement", "managed"}}},
          .fallback_architecture = "amd64",
          .scoring = Args::Scoring{true, {{"arm64", 50}, {"amd64", 25}}},
          .namespaced =
              {{"shop", "batch", {{{"tier", "batch"}}}, 10, Args::Scoring{true, {{"amd64", 80}}}}},
          .image_architectures = {{"app:1", {"amd64", "arm64", "s390x"}},
                                  {"two", {"amd64", "arm64"}},
                                  {"init", {"arm64", "ppc64le"}},
                                  {"intel", {"amd64"}},
                                  {"arm", {"arm64"}}}};
}

Profile With(const Args& args) {
  Profile profile = DefaultProfile();
  profile.args["NodeAffinityScoring"] = args;
  return profile;
}

TestRequest Shop() { return TestRequest(1).InNamespace("shop"); }

NodeSelectorTerm In(const std::string& key, const std::string& value) {
  return {{{key, Operator::kIn, {value}}}};
}

auto Prefers(std::int32_t weight, const NodeSelectorTerm& term) {
  return [=](Request& request) { request.pod->spec.preferred_node_affinity = {{weight, term}}; };
}

auto Images(const std::vector<std::string>& images, const std::string& init = "") {
  return [=](Request& request) {
    PodSpec& spec = request.pod->spec;
    spec.containers.clear();
    for (const std::string& image : images) spec.containers.push_back({image});
    if (!init.empty()) spec.init_containers = {{init}};
  };
}

// Each node is named "architecture.zone". Gives its unweighted NodeAffinity score, or "-" if it is
// refused.
std::string Scores(const Args& args, const Request& request,
                   const std::vector<std::string>& nodes) {
  ChangeBatch changes = {TestCluster("c").With([](Cluster& cluster) { cluster.apis.clear(); })};
  for (const char* name : {"shop", "kube-system"})
    changes.emplace_back(Namespace{"c", name, {{"placement", "managed"}}});
  for (const std::string& name : nodes)
    changes.emplace_back(
        TestNode("c", name).Label(kArch, name.substr(0, 5)).Label("zone", name.substr(6)));
  const Decision decision = Fixture(With(args), changes).Explain(request);
  std::string text;
  for (const std::string& name : nodes) {
    const Assessment& node = AssessmentOf(decision, "c", name);
    std::string score = node.rejected_by.empty() ? "0" : "-";
    for (const PluginScore& each : node.scores) {
      if (each.plugin == "NodeAffinity") score = std::to_string(each.score / 2);
    }
    text += (text.empty() ? "" : " ") + score;
  }
  return text;
}

TEST_CASE("Architectures become node affinity", "[plugins]") {
  struct Row {
    std::string name;
    Request request;
    std::string scores;
    std::vector<std::string> nodes = {"arm64.a", "amd64.a", "s390x.a"};
  };
  const auto row = GENERATE(values<Row>({
      {"the cluster's weights", Shop(), "100 50 0"},
      {"a namespaced weight comes first", Shop().PodLabel("tier", "batch"), "62 100 0"},
      {"the pod's own preference stands alone", Shop().With(Prefers(1, In(kArch, "s390x"))),
       "0 0 100"},
      {"other preferences are added",
       Shop().With(Prefers(80, In("zone", "a"))),
       "100 80 38 19",
       {"arm64.a", "amd64.a", "arm64.b", "amd64.b"}},
      {"and normalised together",
       Shop().With(Prefers(10, In("zone", "a"))),
       "100 70",
       {"arm64.b", "amd64.a"}},
      {"all images must run", Shop().With(Images({"app:1", "two"}, "init")), "100 - -"},
      {"each required term without an architecture gets one",
       Shop().With(Images({"intel"})).With([](Request& request) {
         request.pod->spec.required_node_affinity = {In("zone", "a"), In(kArch, "s390x")};
       }),
       "- 100 - 0",
       {"arm64.a", "amd64.a", "amd64.b", "s390x.b"}},
      {"the pod's own choice overrides its images",
       Shop().With(Images({"intel"})).NodeSelector(kArch, "arm64"), "100 - -"},
      {"an unknown image takes the fallback", Shop().With(Images({"arm", "unknown"})), "- 100 -"},
      {"a DaemonSet is left alone", Shop().With(Images({"arm"})).With([](Request& request) {
         request.workload.kind = "DaemonSet";
       }),
       "0 0 0"},
      {"so is kube-system", Shop().With(Images({"arm"})).InNamespace("kube-system"), "0 0 0"},
      {"and a namespace that is not selected", Shop().With(Images({"arm"})).InNamespace("other"),
       "0 0 0"},
  }));
  CAPTURE(row.name);
  CHECK(Scores(ShopConfiguration(), row.request, row.nodes) == row.scores);
}

TEST_CASE("Sources of architectures are taken in order", "[plugins]") {
  Args args = ShopConfiguration();
  const auto scores = [&](const Request& request) {
    return Scores(args, request, {"arm64.a", "amd64.a", "s390x.a"});
  };
  SECTION("a disabled configuration hides nothing") {
    args.namespaced[0].scoring->enabled = false;
    CHECK(scores(Shop().PodLabel("tier", "batch")) == "100 50 0");
  }
  SECTION("the higher priority wins") {
    args.namespaced.push_back({"shop", "all", {}, 11, Args::Scoring{true, {{"amd64", 5}}}});
    CHECK(scores(Shop().PodLabel("tier", "batch")) == "100 10 0");
  }
  SECTION("images count although scoring is off") {
    args.scoring->enabled = false;
    CHECK(scores(Shop().With(Images({"two"}))) == "0 0 -");
  }
  SECTION("without a fallback an unknown image may run anywhere") {
    args.fallback_architecture.clear();
    CHECK(scores(Shop().With(Images({"unknown"}))) == "100 50 0");
  }
  SECTION("the host is asked about images that are not listed") {
    args.inspect_image = [](std::string_view) { return std::vector<std::string>{"s390x"}; };
    CHECK(scores(Shop().With(Images({"unknown"}))) == "- - 0");
    CHECK(scores(Shop().With(Images({"arm"}))) == "100 - -");
  }
}

TEST_CASE("Images that share no architecture are a reason of their own", "[plugins]") {
  Args args = ShopConfiguration();
  args.namespace_selector = {};
  const Decision decision =
      Fixture(With(args), {TestCluster("a").Room(9)}).Decide(Shop().With(Images({"intel", "arm"})));
  REQUIRE(Shares(decision) == "NoSharedArchitecture");
  CHECK(decision.failure->message ==
        "the images share no architecture: intel (amd64), arm (arm64)");
}

TEST_CASE("Architecture configurations are validated", "[plugins]") {
  struct Row {
    std::function<void(Args&)> edit;
    std::string status;
  };
  const auto platforms = [](const std::vector<Args::Platform>& list) {
    return [=](Args& args) { args.scoring->platforms = list; };
  };
  const auto add = [](const Args::Namespaced& config) {
    return [=](Args& args) { args.namespaced.push_back(config); };
  };
  const auto row = GENERATE_COPY(values<Row>({
      {platforms({{"arm64", 0}}), "platforms[0].weight"},
      {platforms({{"arm64", 101}}), "platforms[0].weight"},
      {platforms({{"x86_64", 1}}), "\"x86_64\" is not an architecture"},
      {platforms({{"ARM64", 1}}), "\"ARM64\" is not an architecture"},
      {platforms({}), "at least one"},
      {platforms({{"arm64", 1}, {"arm64", 2}}), "listed twice"},
      {add({"shop", "off", {}, 1, Args::Scoring{false, {{"arm64", 1}, {"arm64", 2}}}}),
       "listed twice"},
      {add({"shop", "high", {}, 256}), "256 is out of range"},
      {add({"shop", "second", {}, 10}), "10 is taken"},
      {[](Args& args) { args.fallback_architecture = "mips"; }, "fallbackArchitecture"},
      {platforms({{"arm64", 100}, {"amd64", 100}}), "ok"},
      {add({"other", "second", {}, 10}), "ok"},
  }));
  Args args = ShopConfiguration();
  row.edit(args);
  const Status status = Engine::Create({.profile = With(args)}).status();
  CHECK(status.ok() == (row.status == "ok"));
  CHECK_THAT(status.ToString(), ContainsSubstring(row.status));
}

TEST_CASE("A cluster with room on a preferred architecture ranks higher", "[plugins]") {
  Args args = ShopConfiguration();
  args.namespace_selector = {};
  Fixture fleet(With(args),
                {TestCluster("arm"), TestNode("arm", "n").Label(kArch, "arm64"),
                 TestNode("arm", "m").Label(kArch, "s390x"), TestCluster("intel"),
                 TestNode("intel", "n").Label(kArch, "amd64").Allocatable({{"cpu", "64"}}),
                 TestCluster("summary").Room(99)});
  const auto one_cluster = [] { return Shop().Spread(SpreadField::kCluster, 1, 1); };
  const Decision decision = fleet.Explain(one_cluster());
  CHECK(Shares(decision) == "arm:1");
  CHECK(ExplanationOf(decision, "arm").cluster.score == 99);
  CHECK(ExplanationOf(decision, "intel").cluster.score == 49);
  CHECK(ExplanationOf(decision, "summary").cluster.score == 0);
  CHECK(Shares(fleet.Decide(one_cluster().Previous({{"summary", 1}}).Fresh())) == "summary:1");

  fleet.Apply({TestPod("arm", "filler").On("n").Requests({{"cpu", "4"}})});
  CHECK(Shares(fleet.Decide(one_cluster())) == "intel:1");
}

}  // namespace
}  // namespace placement::testing
