#pragma once

#include <fmt/format.h>
#include <string>
#include <vector>
#include "placement/io.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/formats/helpers.hpp"

namespace placement::testing {

// One YAML document. `rest` has the members that follow the metadata.
inline std::string YamlOf(std::string_view type, std::string_view name, std::string_view rest) {
  const std::size_t space = type.find(' ');
  return fmt::format("---\n{{apiVersion: {}, kind: {}, metadata: {{name: {}}}, {}}}\n",
                     type.substr(0, space), type.substr(space + 1), name, rest);
}

inline std::string NodeWithCpus(std::string_view name, int cpus, std::string_view labels = "") {
  return fmt::format(
      "---\n{{apiVersion: v1, kind: Node, metadata: {{name: {0}, labels: {{kubernetes.io/hostname: "
      "{0}, {1}}}}}, "
      "status: {{allocatable: {{cpu: {2}, memory: 64Gi, pods: 110}}}}}}\n",
      name, labels, cpus);
}

// A pod template with the label app=web, and one container of these `resources`.
inline std::string PodOf(std::string_view resources = "requests: {cpu: 1}",
                         std::string_view more_spec = "") {
  return fmt::format(
      "{{metadata: {{labels: {{app: web}}}}, spec: {{containers: [{{name: main, image: 'app:1', "
      "resources: {{{}}}}}], {}}}}}",
      resources, more_spec);
}

inline std::string DeploymentOf(int replicas, std::string_view pod = PodOf()) {
  return YamlOf(
      "apps/v1 Deployment", "web",
      fmt::format("spec: {{replicas: {}, selector: {{matchLabels: {{app: web}}}}, template: {}}}",
                  replicas, pod));
}

// Loads the fleet and places the manifests on it, as the command line does.
inline std::vector<Decision> PlaceManifests(const std::vector<Input>& fleet,
                                            const std::string& manifests,
                                            const DecideOptions& options = {}) {
  Fixture fixture(DefaultProfile());
  const LoadedFleet loaded = *LoadFleet(fleet, fixture.cache());
  const LoadedRequests read =
      *ReadRequests(Text(manifests),
                    {.fleet = fixture.GetSnapshot(), .priority_classes = loaded.priority_classes});
  return fixture.engine().Run(fixture.GetSnapshot(), read.requests, {.decide = options}).decisions;
}

// The Cluster a, and whatever else the control plane has. `status` is the cluster's.
inline Input ControlPlaneText(const std::string& objects, std::string_view status = "{}") {
  return Text(
             YamlOf("cluster.karmada.io/v1alpha1 Cluster", "a", fmt::format("status: {}", status)) +
                 objects,
             "karmada.yaml")
      .front();
}

inline std::string SummaryOf(int cpus) {
  return fmt::format("{{resourceSummary: {{allocatable: {{cpu: {}, memory: 999Gi, pods: 999}}}}}}",
                     cpus);
}

// The binding of `type`, such as "apps/v1 Deployment", named web. `rest` has more of its spec.
inline std::string BindingOf(std::string_view type, std::string_view rest) {
  const std::size_t space = type.find(' ');
  return YamlOf("work.karmada.io/v1alpha2 ResourceBinding", "web",
                fmt::format("spec: {{resource: {{apiVersion: {}, kind: {}, name: web}}, placement: "
                            "{{replicaScheduling: {{replicaSchedulingType: Divided, "
                            "replicaDivisionPreference: Aggregated}}}}, {}}}",
                            type.substr(0, space), type.substr(space + 1), rest));
}

// A pod that runs on `node`, as PodOf makes it. `template_text` is the result of PodOf.
inline std::string RunningPod(std::string_view name, std::string_view node,
                              std::string template_text) {
  template_text.replace(template_text.find("metadata: {"), 11,
                        fmt::format("apiVersion: v1, kind: Pod, metadata: {{name: {}, ", name));
  template_text.replace(template_text.find("spec: {"), 7,
                        fmt::format("spec: {{nodeName: {}, ", node));
  return "---\n" + template_text + "\n";
}

// The text of one member cluster.
inline Input MemberText(const std::string& cluster, std::string text) {
  return {.path = cluster + ".yaml", .cluster = cluster, .text = std::move(text)};
}

}  // namespace placement::testing
