#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "tests/formats/helpers.hpp"
#include "tests/frontends/cli/process.hpp"
#include "tests/remote/extender/loopback_server.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

// Runs the binary beside nodes.yaml, which has room for one pod, and with pods.yaml as its input.
Exit Run(const std::string& arguments) {
  const TempFolder folder;
  const std::string node =
      "{apiVersion: v1, kind: Node, metadata: {name: n}, status: {allocatable: {pods: 1}}}";
  folder.Write("nodes.yaml", node);
  folder.Write("a=b.yaml", node);
  folder.Write("pods.yaml",
               "- {apiVersion: v1, kind: Pod, metadata: {name: low}}\n"
               "- {apiVersion: v1, kind: Pod, metadata: {name: high}, spec: {priority: 1}}\n"
               "- {apiVersion: v1, kind: Service, metadata: {name: web}}\n");
  folder.Write("spread.yaml",
               "{apiVersion: placement/v1, kind: PlacementRequest, metadata: {name: web},"
               " spec: {placement: {spreadConstraints: [{spreadByField: region}]}}}");
  return RunIn(folder, "<pods.yaml " + arguments);
}

TEST_CASE("The command's exit status and streams follow the outcome", "[cli]") {
  struct Row {
    std::string arguments;
    int status;
    std::string out, err;
  };
  const auto row = GENERATE(values<Row>({
      {"--version", 0, "placement 0.", ""},
      {"place --help", 0, "Examples:", ""},
      {"place --fleet nodes.yaml -f - --independent", 0, "Placed 2 of 2", "note: skipped 1 object"},
      {"place --fleet nodes.yaml -f pods.yaml", 1, "Pod default/high  default",
       "1 object without pods"},
      {"place --fleet eu=nodes.yaml ./a=b.yaml -f - -o json", 0, R"("name":"eu")",
       "1 object without pods"},
      {"", 2, "", "a command is required; use place, whatif"},
      {"plce -f -", 2, "", R"("plce" is not a command; did you mean "place"?)"},
      {"place -f -", 2, "", "--fleet is required"},
      {"place --fleet nodes.yaml --kubeconfig nodes.yaml -f -", 2, "", "excludes --kubeconfig"},
      {"place --summaries-only -f -", 2, "", "--summaries-only requires --kubeconfig"},
      {"export --kubeconfig '' -o out", 2, "", "--kubeconfig"},
      {"place --fleet nodes.yaml -f - -o xml", 2, "", "--output"},
      {"place --fleet nodes.yaml -f - --top -1", 2, "", "--top"},
      {"place --fleet nodes.yaml -f /dev/null", 2, "", "-f holds nothing to place"},
      {"place --fleet nodes.yaml -f - --config /dev/null", 1, "Placed 1", "configuration is empty"},
      {"place --fleet - -f -", 2, "", "standard input can be read once"},
      {"place --fleet none.yaml -f -", 2, "", "error: none.yaml: cannot be read"},
      {"place --fleet nodes.yaml -f - --config pods.yaml", 2, "", "pods.yaml:1: Pod low: kind: "},
      {"place --fleet nodes.yaml -f spread.yaml --profile karmada", 2, "",
       "error: spread.yaml:1: PlacementRequest web: "},
      {"place --fleet nodes.yaml -f - >/dev/full", 2, "", "cannot write to standard output"},
  }));
  CAPTURE(row.arguments);
  const Exit outcome = Run(row.arguments);
  CHECK(outcome.status == row.status);
  CHECK(outcome.out.empty() == row.out.empty());
  CHECK(outcome.err.empty() == row.err.empty());
  CHECK_THAT(outcome.out, ContainsSubstring(row.out));
  CHECK_THAT(outcome.err, ContainsSubstring(row.err));
}

TEST_CASE("Statistics end standard error", "[cli]") {
  const std::string err = Run("place --fleet nodes.yaml -f - --stats").err;
  const auto stats = nlohmann::json::parse(err.substr(err.rfind('\n', err.size() - 2)));
  CHECK(stats.at("decisions") == 2);
  CHECK(stats.at("loadSeconds") > 0);
  CHECK(stats.at("decideSeconds") > 0);
  CHECK(stats.at("p50Micros") <= stats.at("p99Micros"));
  CHECK(stats.at("peakRssBytes") > 1 << 20);
}

TEST_CASE("The output is the same at any thread count", "[cli]") {
  const std::string arguments = fmt::format(
      "place --fleet '{0}/fleet' -f '{0}/karmada' '{0}/requests/training.json' -o json --explain "
      "--top 2 --threads ",
      PLACEMENT_SOURCE_DIR "/samples");
  const Exit alone = Run(arguments + "1");
  CHECK(alone.status == 0);
  CHECK(Run(arguments + "4").out == alone.out);
}

TEST_CASE("Victims are proposed only with --preempt", "[cli]") {
  const std::string arguments = fmt::format(
      "place --fleet '{0}/fleet' -f '{0}/requests/urgent.yaml'", PLACEMENT_SOURCE_DIR "/samples");
  CHECK(Run(arguments).status == 1);
  const Exit table = Run(arguments + " --preempt");
  CHECK(table.status == 0);
  CHECK_THAT(table.out, ContainsSubstring("on us-gpu, evict ml/ranker\n"));
  CHECK_THAT(Run(arguments + " --preempt -o json").out,
             ContainsSubstring(R"("preempt":[{"node":"us-gpu","victims":["ml/ranker"]}])"));
}

TEST_CASE("A PodGroup is placed whole or not at all", "[cli]") {
  const std::string arguments = fmt::format("place --fleet '{0}/fleet' -f '{0}/requests/gang.yaml'",
                                            PLACEMENT_SOURCE_DIR "/samples");
  CHECK_THAT(Run(arguments).out, ContainsSubstring("Placed 2 of 2"));
  // This one goes first and takes the GPUs. The launcher, which needs none, falls with its workers.
  const Exit crowded =
      Run(arguments + " '" PLACEMENT_SOURCE_DIR "/samples/requests/urgent.yaml' --preempt");
  CHECK_THAT(crowded.out, ContainsSubstring("Placed 1 of 3"));
}

TEST_CASE("The extenders of a configuration are called", "[cli]") {
  struct Row {
    LoopbackServer::Reply reply;
    std::string fields;
    int status;
    std::string out;
    bool down = false;
  };
  const auto row = GENERATE(values<Row>({
      {{R"({"NodeNames": ["n"]})"}, "", 0, "Placed 2 of 2"},
      {{R"({"FailedNodes": {"n": "busy"}})"}, "", 1, "busy"},
      {{R"({"NodeNames": ["z"]})"}, "", 1, "not placed (ExtenderError)"},
      {{.hangs = true}, "httpTimeout: 50ms", 1, "no reply within 50 ms"},
      {{}, "", 1, "cannot connect", true},
      {{}, "ignorable: true", 0, "warning: extender http://127.0.0.1:", true},
      {{}, "prioritizeVerb: prioritize", 2, ""},
  }));
  CAPTURE(row.fields, row.out);
  LoopbackServer server;
  server.On("filter", row.reply);
  const TempFolder folder;
  const std::string config = folder.Write(
      "scheduler.yaml",
      fmt::format(
          "{{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, "
          "extenders: [{{urlPrefix: '{}', filterVerb: filter, nodeCacheCapable: true, {}}}]}}",
          row.down ? ClosedUrl() : server.url(), row.fields));
  const Exit outcome =
      Run("place --fleet nodes.yaml -f - --independent --explain --config '" + config + "'");
  CHECK(outcome.status == row.status);
  CHECK_THAT(outcome.out, ContainsSubstring(row.out));
}

TEST_CASE("The commands that answer for Karmada refuse to choose nodes", "[cli]") {
  const std::string command = GENERATE("controller", "estimator");
  const TempFolder folder;
  folder.Write("engine.yaml",
               "{apiVersion: placement/v1, kind: EngineConfiguration, nodes: chosen}");
  folder.Write("kubeconfig",
               fmt::format("{{current-context: a, contexts: [{{name: a, context: {{cluster: a}}}}],"
                           " clusters: [{{name: a, cluster: {{server: '{}'}}}}]}}",
                           ClosedUrl()));
  const Exit outcome = RunIn(folder, command + " --kubeconfig kubeconfig --config engine.yaml");
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, ContainsSubstring(R"(nodes: is set to "chosen")"));
}

}  // namespace
}  // namespace placement::testing
