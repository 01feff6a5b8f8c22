// The stages that read nodes, and whole decisions on fleets of them.

#include <string>
#include <vector>

#include "bench/suite.hpp"

namespace placement::bench {
namespace {

constexpr int kPodsPerApp = 25;

using Requests = std::vector<Request>;

// Requests for one replica anywhere, in applications of kPodsPerApp that share their labels.
Requests PlainPods(const GeneratorOptions& fleet, const World& /*world*/) {
  GeneratorOptions options = fleet;
  options.mix.node_claim_percent = 0;
  Requests requests = GenerateRequests(options, 10 * kPodsPerApp);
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
  return [edit](const GeneratorOptions& fleet, const World& world) {
    Requests requests = PlainPods(fleet, world);
    for (Request& request : requests) {
      edit(request.pod->spec, LabelSelector{.match_labels = request.pod->labels});
    }
    return requests;
  };
}

void RequireNodes(PodSpec& spec, const LabelSelector& /*own*/) {
  spec.node_selector.emplace(kArchLabel, "amd64");
  spec.required_node_affinity.emplace().push_back(
      {.match_expressions = {{"pool", Operator::kNotIn, {"pool0", "pool1"}}}});
}

void PreferNodes(PodSpec& spec, const LabelSelector& /*own*/) {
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

Requests HundredMixedRequests(const GeneratorOptions& fleet, const World& /*world*/) {
  return GenerateRequests(fleet, 100);
}

}  // namespace

void AddNodeCases(Suite& suite) {
  const std::vector<Scale> fleets = {
      {"small", {.clusters = 12, .nodes_per_cluster = 50, .pods_per_node = 2}},
      {"50k-nodes", {.clusters = 100, .nodes_per_cluster = 500, .pods_per_node = 4}},
      {"500k-nodes", {.clusters = 100, .nodes_per_cluster = 5000, .pods_per_node = 4}},
  };
  const std::vector<Scale> one_cluster = {
      {"small", {.clusters = 1, .nodes_per_cluster = 300, .pods_per_node = 2}},
      {"5k-nodes", {.clusters = 1, .nodes_per_cluster = 5000, .pods_per_node = 10}},
  };
  Profile unscored = DefaultProfile();
  unscored.node_scorers.clear();
  Profile unfiltered = DefaultProfile();
  unfiltered.node_filters = {"NodeResourcesFit"};  // Room rests on it.

  suite.Add(
      {.name = "RoomFromNodes", .scales = fleets, .profile = unscored, .requests = PlainPods});
  suite.Add({.name = "NodeFilter",
             .scales = one_cluster,
             .profile = unscored,
             .requests = PodsWith(RequireNodes)});
  suite.Add({.name = "NodeScore",
             .scales = one_cluster,
             .profile = unfiltered,
             .requests = PodsWith(PreferNodes)});
  suite.Add({.name = "DecideOnNodes", .scales = fleets, .requests = HundredMixedRequests});
  suite.Add(
      {.name = "PlacePlainPods", .scales = one_cluster, .requests = PlainPods, .cumulative = true});
  suite.Add({.name = "PlaceSpreadPods",
             .scales = one_cluster,
             .requests = PodsWith(SpreadOut),
             .cumulative = true});
  suite.Add({.name = "PlaceAntiAffinePods",
             .scales = one_cluster,
             .requests = PodsWith(KeepApart),
             .cumulative = true});
}

}  // namespace placement::bench
