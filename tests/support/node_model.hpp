#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "placement/decision.hpp"
#include "placement/model/fleet.hpp"
#include "placement/plugin_args.hpp"

namespace placement::testing {

// kube-scheduler's default filters and scores, on plain objects and one node at a time. It shares
// no logic with the engine, and works everything out again for each replica.
class NodeModel {
 public:
  using Amounts = std::map<std::string, std::int64_t>;

  struct Resident {
    std::string namespace_name;
    PodTemplate pod;
    bool terminating = false;
    Amounts requests, padded;
  };
  struct Host {
    Node node;
    std::vector<Resident> residents;
  };

  NodeModel(const std::vector<Node>& nodes, const std::vector<Pod>& pods,
            const std::vector<Namespace>& namespaces = {}, NodeResourcesFitArgs fit = {});

  // Every node, in name order.
  [[nodiscard]] std::vector<Assessment> Assess(const std::string& namespace_name,
                                               const PodTemplate& pod) const;

  // Adds up to `count` replicas as residents, and lists their nodes in order of first choice.
  std::vector<NodeDecision> Place(const std::string& namespace_name, const PodTemplate& pod,
                                  std::int32_t count);

  // What the pod holds on a node: millicores of cpu, and whole units of the rest.
  static Amounts RequestsOf(const PodSpec& spec);
  static bool Matches(const Requirement& requirement, const Labels& labels);
  static bool Matches(const LabelSelector& selector, const Labels& labels);
  static bool Tolerates(const std::vector<Toleration>& tolerations, const Taint& taint);

 private:
  std::vector<Host> hosts_;  // In name order.
  std::map<std::string, Labels> namespaces_;
  NodeResourcesFitArgs fit_;
};

// "n2:1@463 n1:3@440": each node with its replicas and its score.
std::string Describe(const std::vector<NodeDecision>& nodes);
std::int32_t ReplicasOn(const std::vector<NodeDecision>& nodes);

}  // namespace placement::testing
