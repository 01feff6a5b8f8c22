// Choosing a node for one pod in one cluster, as kube-scheduler does.

#include <string>
#include <vector>

#include "bench/decisions.hpp"

namespace placement::bench {
namespace {

constexpr int kPodsPerApp = 25;

// Requests for one replica anywhere, in applications of kPodsPerApp that share their labels.
Requests PlainPods(const GeneratorOptions& fleet) {
  GeneratorOptions options = fleet;
  options.mix.node_claim_percent = 0;
  Requests requests = GenerateRequests(options, 2 * kPodsPerApp);
  int index = 0;
  for (Request& request : requests) {
    request.replicas = 1;
    request.placement = {};
    request.pod->labels["app"] = "new" + std::to_string(index++ / kPodsPerApp);
  }
  return requests;
}

// Makes the PlainPods with `edit(spec, own)` applied, where `own` selects the pod's application.
template <typename Edit>
auto PodsWith(Edit edit) {
  return [edit](const GeneratorOptions& fleet) {
    Requests requests = PlainPods(fleet);
    for (Request& request : requests) {
      edit(request.pod->spec, LabelSelector{.match_labels = request.pod->labels});
    }
    return requests;
  };
}

void SelectNodes(PodSpec& spec, const LabelSelector& /*own*/) {
  spec.node_selector.emplace(kArchLabel, "amd64");
  spec.required_node_affinity.emplace().push_back(
      {.match_expressions = {{"pool", Operator::kNotIn, {"pool0", "pool1"}}}});
  spec.preferred_node_affinity.push_back(
      {10, {.match_expressions = {{"pool", Operator::kIn, {"pool2"}}}}});
}

void SpreadOut(PodSpec& spec, const LabelSelector& own) {
  spec.topology_spread.push_back({.topology_key = std::string(kZoneLabel), .selector = own});
  spec.topology_spread.push_back(
      {.topology_key = std::string(kHostnameLabel), .hard = false, .selector = own});
}

void KeepApart(PodSpec& spec, const LabelSelector& own) {
  spec.pod_anti_affinity.required.push_back(
      {.topology_key = std::string(kHostnameLabel), .selector = own});
}

}  // namespace

void AddNodeCases(Suite& suite) {
  using enum DecisionCase::Mode;
  std::vector<Scale> scales = LoneClusters();
  AddDecisions(suite, {.name = "StagesOfPod",
                       .scales = scales,
                       .requests = PodsWith(SelectNodes),
                       .mode = kByStage});
  scales.pop_back();  // One case on a million nodes is enough.
  const auto add = [&](const std::string& name, const auto& requests) {
    AddDecisions(suite,
                 {.name = name, .scales = scales, .requests = requests, .mode = kCumulative});
  };
  add("PlacePlainPods", PlainPods);
  add("PlaceSpreadPods", PodsWith(SpreadOut));
  add("PlaceAntiAffinePods", PodsWith(KeepApart));
}

}  // namespace placement::bench
