#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "placement/io.hpp"
#include "placement/report.hpp"
#include "src/formats/report/table.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

Decision Placed() {
  return {.request = {.kind = "Deployment", .namespace_name = "shop", .name = "web"},
          .snapshot = 17,
          .policy = "front",
          .affinity_name = "main",
          .clusters = {{.name = "eu1",
                        .score = 100,
                        .replicas = 12,
                        .basis = Basis::kNodes,
                        .nodes = {{"n7", 463, 2}, {"n1", 400, 1, "worker"}},
                        .unplaced = 9,
                        .alternatives = {{"n2", 390}}},
                       {.name = "us1"}},
          .alternatives = {{"ap1", 0}},
          .warnings = {"look out"}};
}

Decision Refused() {
  const Assessment fits{.name = "n1", .score = 5, .scores = {{"Fit", 5}, {"Image", 0}}};
  const Assessment full{.name = "n2", .rejected_by = "Fit", .reasons = {"no cpu", "no memory"}};
  return {
      .request = {.kind = "Job", .name = "big"},
      .failure = Failure{.message = "needs 3, 1 fits", .limited_by = "cpu", .shortfall = 2},
      .explanation = Explanation{{
          {.cluster = {.name = "eu1"}, .available = 1, .limited_by = "cpu", .nodes = {fits, full}},
          {.cluster = {.name = "us1", .rejected_by = "Taints", .reasons = {"spot"}}},
      }}};
}

TEST_CASE("A decision is one line of JSON", "[cli]") {
  CHECK(ToJson(Placed()) ==
        R"({"request":{"kind":"Deployment","namespace":"shop","name":"web"},"snapshot":17,)"
        R"("status":"Scheduled","policy":"front","affinityName":"main","clusters":[)"
        R"({"name":"eu1","score":100,"replicas":12,"basis":"nodes","nodes":[)"
        R"({"name":"n7","score":463,"replicas":2},)"
        R"({"name":"n1","score":400,"replicas":1,"component":"worker"}],"unplaced":9,)"
        R"("alternatives":[{"name":"n2","score":390}]},)"
        R"({"name":"us1","score":0,"replicas":0,"basis":"unknown"}],)"
        R"("alternatives":[{"name":"ap1","score":0}],"warnings":["look out"]})");
  CHECK(ToJson(Refused()) ==
        R"({"request":{"kind":"Job","name":"big"},"snapshot":0,"status":"Unschedulable",)"
        R"("reason":"Unschedulable","message":"needs 3, 1 fits","limitedBy":"cpu","shortfall":2,)"
        R"("explain":{"clusters":[{"name":"eu1","score":0,"scores":{},"available":1,)"
        R"("limitedBy":"cpu","nodes":[{"name":"n1","score":5,"scores":{"Fit":5,"Image":0}},)"
        R"({"name":"n2","rejectedBy":"Fit","reasons":["no cpu","no memory"]}]},)"
        R"({"name":"us1","rejectedBy":"Taints","reasons":["spot"]}]}})");
}

TEST_CASE("The table aligns decisions and explains them below", "[cli]") {
  CHECK("\n" + io::Report(std::vector{Placed(), Refused()}) == R"(
REQUEST              POLICY        CLUSTER  REPLICAS  SCORE  BASIS    NODES
Deployment shop/web  front (main)  eu1            12    100  nodes    n7 x2, n1 (worker); 9 on no node
                                                                      next: n2 (score 390)
                                   us1             0      0  unknown
                                   next: ap1 (score 0)
                                   warning: look out
Job big                            not placed (Unschedulable): needs 3, 1 fits

Job big:
  CLUSTERS  SCORE  ROOM  LIMITED BY
  eu1           0     1  cpu
  us1       rejected by Taints: spot

  In eu1, the first replica fits on 1 of 2 nodes:
    NODES  SCORE  SCORED BY
    n1         5  Fit 5
    n2     rejected by Fit: no cpu, no memory

Placed 1 of 2 requests, with 9 replicas on no node.
)");
}

TEST_CASE("The table gives partial placements, unchecked rules and suspensions", "[cli]") {
  const Decision grown{
      .request = {.kind = "Deployment", .name = "web"},
      .failure = Failure{.message = "needs 6, 4 fit", .shortfall = 2},
      .partial = {{{.name = "b", .replicas = 4, .basis = Basis::kNodes, .nodes = {{"n1", 0, 3}}}}},
      .unchecked = {{"node sizes", "b", "no nodes are known\x1b"}}};
  const Decision excluded{.request = {.kind = "Secret", .name = "key"},
                          .failure = Failure{FailureReason::kNoClusterFit, "none is left"},
                          .partial = std::vector<ClusterDecision>()};
  const Decision suspended{.request = {.kind = "Job", .name = "later"},
                           .failure = Failure{FailureReason::kSuspended, "it waits"}};
  const std::vector<Request> requests = {
      {.previous = {{"a", 2}, {"b", 1}}}, {.previous = {{"a", 0}}}, {}};
  CHECK("\n" + io::Report(std::vector{grown, excluded, suspended}, requests) == R"(
REQUEST         CLUSTER  REPLICAS  SCORE  BASIS  NODES
Deployment web  placed in part (Unschedulable): needs 6, 4 fit
                partial: gets b 4; still 2 replicas short; leaves a
                b               4      0  nodes  n1 x3
                unchecked: node sizes in b: no nodes are known\x1b
Secret key      not placed (NoClusterFit): none is left
                partial: gets no cluster; leaves a
Job later       left as it is (Suspended): it waits

Placed 0 of 3 requests and 1 in part, with 1 check not made. 1 is suspended.
)");
}

TEST_CASE("The report stays short on a large fleet", "[cli]") {
  Decision decision{.request = {.kind = "Pod", .name = "p"}, .explanation = Explanation{}};
  for (int c = 0; c < 100; ++c) {
    const std::string name = fmt::format("c{}", c);
    decision.clusters.push_back({.name = name, .replicas = 2, .nodes = {9, {"n", 0, 1}}});
    ClusterExplanation cluster{.cluster = {.name = name}, .available = c};
    for (int n = 0; n < 300; ++n) {
      cluster.nodes.push_back(
          {.name = fmt::format("n{}", n), .rejected_by = n < 100 ? "" : "Fit", .score = n / 10});
    }
    decision.explanation->clusters.push_back(cluster);
  }
  const std::string report = io::Report({&decision, 1});
  CHECK(std::ranges::count(report, '\n') < 100);
  for (const char* part : {"n, n, n, n and 5 more", "and 80 more clusters with 160 replicas",
                           "and 90 more clusters, ranked lower", "n0, n1 and 8 more",
                           "and 50 more nodes, ranked lower", "n100, n101 and 198 more  rejected",
                           "The nodes of 95 more clusters are left out"}) {
    CHECK_THAT(report, ContainsSubstring(part));
  }
}

TEST_CASE("Users' text stays text", "[cli]") {
  struct Row {
    std::string name, text, printable, json;
  };
  const auto row = GENERATE(values<Row>({
      {"quotes and backslashes", R"(a"b\)", R"(a"b\)", R"(a\"b\\)"},
      {"letters of any script", "é", "é", R"(\u00e9)"},
      {"a terminal command", "\x1b[2J\n", R"(\x1b[2J\n)", R"(\u001b[2J\n)"},
      {"a change of direction", {'\xE2', '\x80', '\xAE'}, R"(\u202e)", R"(\u202e)"},
      {"bytes that are not UTF-8", "a\xFF", R"(a\xff)", R"(a\ufffd)"},
      {"a character cut short", "a\xF0\x9F", R"(a\xf0\x9f)", R"(a\ufffd)"},
  }));
  CAPTURE(row.name);
  const Decision decision{.request = {.name = row.text}};
  CHECK(io::Printable(row.text) == row.printable);
  CHECK_THAT(io::Report({&decision, 1}), ContainsSubstring("\n" + row.printable + "  "));
  CHECK_THAT(ToJson(decision), ContainsSubstring(R"("name":")" + row.json + "\""));
}

TEST_CASE("Columns are as wide as their text looks", "[cli]") {
  io::Table table({{"A"}, {"B"}});
  table.AddRow({"東京", "1"});
  table.AddRow({"é", "2"});
  CHECK(table.ToString() == "A     B\n東京  1\né     2\n");
}

TEST_CASE("Victims are listed by node, and the table cuts long lists short", "[cli]") {
  const ObjectRef pod{"v1", "Pod", "batch", "x"};
  Decision decision = Placed();
  std::vector<Preemption>& preempt = decision.clusters[0].preempt;
  preempt = {{"n7", {pod}, {{"batch/v1", "Job", "ml", "ring"}}}};
  CHECK_THAT(ToJson(decision),
             ContainsSubstring(
                 R"("preempt":[{"node":"n7","victims":["batch/x"],"waiting":["ml/ring"]}])"));

  std::vector<ObjectRef> six;
  for (const char* name : {"a", "b", "c", "d", "e", "f"})
    six.push_back({"v1", "Pod", "batch", name});
  preempt.resize(12, {"n1", six});
  const std::string table = io::Report({&decision, 1});
  CHECK_THAT(table, ContainsSubstring("on n7, evict batch/x; reject waiting Job ml/ring\n"));
  CHECK_THAT(table,
             ContainsSubstring("on n1, evict batch/a, batch/b, batch/c, batch/d and 2 more\n"));
  CHECK_THAT(table, ContainsSubstring("and victims on 2 more nodes; -o json lists all\n"));
  CHECK_THAT(table, ContainsSubstring("Placed 1 of 1 request, with 7 pods to evict, 1 waiting "
                                      "workload to reject and 9 replicas on no node.\n"));
}

}  // namespace
}  // namespace placement::testing
