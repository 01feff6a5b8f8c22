#include <fmt/format.h>

#include <string>

#include "tests/frontends/cli/process.hpp"
#include "tests/remote/extender/loopback_server.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

// Runs whatif on the outage sample, with `changes` as the file in.yaml.
Exit OnOutage(const std::string& arguments, const std::string& changes = "") {
  const TempFolder folder;
  folder.Write("in.yaml", changes);
  return RunIn(folder,
               "whatif --fleet '" PLACEMENT_SOURCE_DIR "/samples/outage/fleet' " + arguments);
}

std::string PolicyFor(const std::string& name, const std::string& selector) {
  return fmt::format(
      "{{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy,"
      " metadata: {{namespace: shop, name: {}}},"
      " spec: {{resourceSelectors: [{{apiVersion: apps/v1, kind: Deployment, {}}}],"
      " placement: {{clusterAffinity: {{clusterNames: [ap-east]}},"
      " replicaScheduling: {{replicaDivisionPreference: Aggregated}}}}}}}}",
      name, selector);
}

TEST_CASE("The exit status and streams of whatif follow the outcome", "[cli]") {
  struct Row {
    std::string arguments;
    int status;
    std::string out, err, changes;
  };
  const std::string by_label = "labelSelector: {matchLabels: {team: a}}";
  const auto row = GENERATE_COPY(values<Row>({
      {"--help", 0, "Examples:"},
      {"", 0, "0 of 6 bindings would change"},
      {"--lose ap-east -o json", 0},
      {"--lose eu-north --lose cluster=ap-east", 0, "Without ap-east, eu-north: "},
      {"--lose eu-north,ap-east", 0, "Without ap-east, eu-north: "},
      {"--lose region=us --no-fixes -o json", 1,
       R"("limitedBy":"nvidia.com/gpu","shortfall":2,"policy":"ranker","partial":[{"name":"eu-west")"},
      {"--each region -o json", 1,
       R"({"from":"ap-south","to":"us-west","replicas":3}],"lost":"ap"})"},
      {"--lose region=us -o html", 1, "<!doctype html>"},
      {"--lose region=us --compare-profile karmada -o json", 1,
       R"("comparison":{"decision":{"request")", "both answers agree"},
      {"--lose us-east --each cluster", 1, "1 binding would not fit to begin with. It gets worse"},
      {"--lose eu-north --compare-profile karmada", 0, "of 2 bindings differently. Everything"},
      {"--rebalance --max-moves 6", 0, "6 from eu-west to ap-south",
       "note: the limit on moves leaves"},
      {"--lose us-east --stats", 1, "Without us-east", R"("decisions":4,)"},
      {"--lose region=mars", 2, "", R"(no region "mars" to lose; the fleet has ap, eu, us)"},
      {"--lose rack=1", 2, "", "\"rack\" cannot be lost"},
      {"--each rack", 2, "", "see placement whatif --help"},
      {"--max-moves 3", 2, "", "--max-moves requires --rebalance"},
      {"--rebalance --max-moves -1", 2, "", "--max-moves"},
      {"--profile karmada --compare-profile karmada", 2, "", "leave out --profile"},
      {"-f in.yaml", 2, "", "-f changes nothing"},

      {"-f in.yaml", 0, "12 from eu-west to ap-east", "", PolicyFor("web", "name: web")},
      {"-f in.yaml", 0, "12 from eu-west to ap-east", "not tried on 4 bindings",
       PolicyFor("web", by_label)},
      {"-f in.yaml", 0, "Karmada keeps this workload under the policy \"web\"", "",
       PolicyFor("other", "name: web")},
      {"-f in.yaml", 2, "", "labelSelector was not tried on 5 bindings",
       PolicyFor("other", by_label)},
      // Without its binding's static weights, the new replicas would go where there is most room.
      {"-f in.yaml", 0, "shop/search-deployment  search  add 1 to ap-south, add 1 to eu-north", "",
       "{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: shop, name: search}, spec: "
       "{replicas: 15, template: {spec: {containers: [{resources: {requests: {cpu: 4, memory: "
       "16Gi}}}]}}}}"},
  }));
  CAPTURE(row.arguments, row.changes);
  const Exit exit = OnOutage(row.arguments, row.changes);
  CHECK(exit.status == row.status);
  CHECK(exit.out.empty() == row.out.empty());
  CHECK(exit.err.empty() == row.err.empty());
  CHECK_THAT(exit.out, ContainsSubstring(row.out));
  CHECK_THAT(exit.err, ContainsSubstring(row.err));
}

std::string BindingOn(const std::string& name, const std::string& requirements) {
  return fmt::format(
      "---\n{{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding, metadata: {{name: "
      "\"{0}\"}},"
      " spec: {{resource: {{kind: Deployment, name: \"{0}\"}}, replicas: 1,"
      " replicaRequirements: {{{1}}}, clusters: [{{name: a, replicas: 1}}]}}}}\n",
      name, requirements);
}

// Runs with the clusters a and b, of one node and one pod slot each.
std::string TwoNodes(const TempFolder& folder, const std::string& bindings) {
  folder.Write(
      "node.yaml",
      "{apiVersion: v1, kind: Node, metadata: {name: n}, status: {allocatable: {pods: 1}}}");
  folder.Write("bindings.yaml", bindings);
  return "whatif --fleet a=node.yaml b=node.yaml bindings.yaml --lose a";
}

TEST_CASE("A binding's PriorityClass orders it, and its name stays text", "[cli]") {
  const TempFolder folder;
  const Exit exit = RunIn(
      folder,
      TwoNodes(folder, BindingOn("a\\e[2J", "") + BindingOn("vip", "priorityClassName: high") +
                           "---\n{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass,"
                           " metadata: {name: high}, value: 9}"));
  CHECK(exit.status == 1);
  CHECK_THAT(exit.out, ContainsSubstring("default/vip  1 from a to b"));
  CHECK_THAT(exit.out, ContainsSubstring("default/a\\x1b[2J"));
}

TEST_CASE("Long work shows progress on a terminal, and Ctrl-C stops it", "[cli]") {
  LoopbackServer server;
  server.On("filter", {.hangs = true});
  const TempFolder folder;
  folder.Write(
      "slow.yaml",
      fmt::format("{{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, "
                  "extenders: [{{urlPrefix: '{}', filterVerb: filter, httpTimeout: 400ms}}]}}",
                  server.url()));
  std::string bindings;
  for (int i = 0; i < 100; ++i) bindings += BindingOn("w" + std::to_string(i), "");
  const Exit exit = InterruptIn(folder, TwoNodes(folder, bindings) + " --config slow.yaml",
                                "workloads decided: 1 of 100 (1%)");
  CHECK(exit.status == 130);
  CHECK(exit.out.empty());
  CHECK_THAT(exit.err, ContainsSubstring("\r\x1b[Kerror: stopped before the end"));
}

}  // namespace
}  // namespace placement::testing
