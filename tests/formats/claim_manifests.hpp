#pragma once

#include <fmt/format.h>

#include <string>

#include "tests/formats/manifests.hpp"

// Objects about volumes and devices, as YAML. The storage class and its driver are both named disk,
// and the device class is gpu, with the driver gpu.example.
namespace placement::testing {

inline std::string ZonedNode(std::string_view name, int cpus, std::string_view zone) {
  return NodeWithCpus(name, cpus, fmt::format("topology.kubernetes.io/zone: {}", zone));
}

inline std::string InZone(std::string_view zone) {
  return fmt::format(
      "{{nodeSelectorTerms: [{{matchExpressions: [{{key: topology.kubernetes.io/zone, operator: "
      "In, values: [{}]}}]}}]}}",
      zone);
}

inline std::string DiskClass(std::string_view provisioner = "disk") {
  return YamlOf(
      "storage.k8s.io/v1 StorageClass", "disk",
      fmt::format("provisioner: {}, volumeBindingMode: WaitForFirstConsumer", provisioner));
}

inline std::string DiskSpec(int gibibytes = 100, std::string_view mode = "ReadWriteOnce") {
  return fmt::format(
      "storageClassName: disk, accessModes: [{}], resources: {{requests: {{storage: {}Gi}}}}", mode,
      gibibytes);
}

// `more` has more of its spec.
inline std::string DiskVolume(std::string_view name, int gibibytes, std::string_view more = "") {
  return YamlOf(
      "v1 PersistentVolume", name,
      fmt::format("spec: {{storageClassName: disk, accessModes: [ReadWriteOnce, ReadWriteMany], "
                  "capacity: {{storage: {}Gi}}, csi: {{driver: disk, volumeHandle: {}}}, {}}}",
                  gibibytes, name, more));
}

// A claim with its volume, which has the same name. Without a zone, every node reaches it.
inline std::string BoundClaim(const std::string& name, std::string_view mode,
                              std::string_view zone = "") {
  return YamlOf("v1 PersistentVolumeClaim",
                name + ", annotations: {pv.kubernetes.io/bind-completed: 'yes'}",
                fmt::format("spec: {{{}, volumeName: {}}}", DiskSpec(1, mode), name)) +
         DiskVolume(
             name, 1,
             fmt::format(
                 "claimRef: {{namespace: default, name: {}}}, nodeAffinity: {{required: {}}}", name,
                 zone.empty() ? "null" : InZone(zone)));
}

inline std::string AttachLimitOf(std::string_view node, int count) {
  return YamlOf("storage.k8s.io/v1 CSINode", node,
                fmt::format("spec: {{drivers: [{{name: disk, topologyKeys: "
                            "[topology.kubernetes.io/zone], allocatable: {{count: {}}}}}]}}",
                            count));
}

inline std::string NamedVolume(std::string_view claim) {
  return fmt::format("{{name: {0}, persistentVolumeClaim: {{claimName: {0}}}}}", claim);
}

inline std::string EphemeralVolume(int gibibytes = 100) {
  return fmt::format("{{name: scratch, ephemeral: {{volumeClaimTemplate: {{spec: {{{}}}}}}}}}",
                     DiskSpec(gibibytes));
}

inline std::string PodWithVolumes(std::string_view volumes) {
  return PodOf("requests: {cpu: 1}", fmt::format("volumes: [{}]", volumes));
}

// The StatefulSet web, whose claims are data-web-ORDINAL.
inline std::string StatefulSetOf(int replicas, std::string_view pod = PodOf()) {
  return YamlOf(
      "apps/v1 StatefulSet", "web",
      fmt::format("spec: {{replicas: {}, selector: {{matchLabels: {{app: web}}}}, template: {}, "
                  "volumeClaimTemplates: [{{metadata: {{name: data}}, spec: {{{}}}}}]}}",
                  replicas, pod, DiskSpec()));
}

inline std::string GpuClass(std::string_view spec = "") {
  return YamlOf("resource.k8s.io/v1 DeviceClass", "gpu", fmt::format("spec: {{{}}}", spec));
}

// One device for each of `devices`, which gives its members. They are named d0, d1 and so on.
inline std::string SliceOf(std::string_view node, const std::vector<std::string>& devices,
                           std::string_view more = "") {
  std::string list;
  for (std::size_t i = 0; i < devices.size(); ++i)
    list += fmt::format("{{name: d{}, {}}}, ", i, devices[i]);
  return YamlOf("resource.k8s.io/v1 ResourceSlice", node,
                fmt::format("spec: {{driver: gpu.example, nodeName: {0}, pool: {{name: {0}, "
                            "resourceSliceCount: 1}}, devices: [{1}], {2}}}",
                            node, list, more));
}

inline std::string PlainGpus(std::string_view node, std::size_t count) {
  return SliceOf(node, std::vector<std::string>(count));
}

// A request of the class gpu, with `more` of its members.
inline std::string Exactly(std::string_view name, std::string_view more = "") {
  return fmt::format("{{name: {}, exactly: {{deviceClassName: gpu, {}}}}}", name, more);
}

inline std::string TemplateOf(std::string_view requests, std::string_view constraints = "",
                              std::string_view name = "wanted") {
  return YamlOf("resource.k8s.io/v1 ResourceClaimTemplate", name,
                fmt::format("spec: {{spec: {{devices: {{requests: [{}], constraints: [{}]}}}}}}",
                            requests, constraints));
}

inline std::string PodWithDevices(std::string_view source = "resourceClaimTemplateName: wanted",
                                  std::string_view more = "") {
  return PodOf("requests: {cpu: 1}",
               fmt::format("resourceClaims: [{{name: gpu, {}}}], {}", source, more));
}

// A claim that the pod of the same name has been given `device` of `node` by.
inline std::string AllocatedClaim(std::string_view name, std::string_view node,
                                  std::string_view device) {
  return YamlOf(
      "resource.k8s.io/v1 ResourceClaim", name,
      fmt::format("spec: {{devices: {{requests: [{0}]}}}}, status: {{reservedFor: [{{name: {1}}}], "
                  "allocation: {{"
                  "devices: {{results: [{{driver: gpu.example, pool: {2}, device: {3}}}]}}, "
                  "nodeSelector: {{nodeSelectorTerms: [{{matchFields: [{{key: metadata.name, "
                  "operator: In, values: [{2}]}}]}}]}}}}}}",
                  Exactly("gpu"), name, node, device));
}

// The most replicas of `workload_of(replicas)` that fit in the cluster a, up to 20.
template <typename WorkloadOf>
int MostThatFit(const std::string& objects, const WorkloadOf& workload_of,
                const std::string& control_plane = "") {
  int most = 0;
  while (most < 20 && PlaceManifests({ControlPlaneText(control_plane), MemberText("a", objects)},
                                     workload_of(most + 1))
                          .back()
                          .scheduled())
    ++most;
  return most;
}

inline int MostOfPod(const std::string& objects, const std::string& pod) {
  return MostThatFit(objects, [&](int replicas) { return DeploymentOf(replicas, pod); });
}

inline Decision PlaceInOneMember(const std::string& objects, const std::string& manifests,
                                 const DecideOptions& options = {}) {
  return PlaceManifests({ControlPlaneText(""), MemberText("a", objects)}, manifests, options)
      .back();
}

// "n1: d0 d1; n2: d0".
inline std::string DevicesIn(const Decision& decision) {
  std::string text;
  for (const NodeDecision& node : decision.clusters.at(0).nodes) {
    text += (text.empty() ? "" : "; ") + node.name + ':';
    for (const std::string& device : node.devices)
      text += ' ' + device.substr(device.rfind('/') + 1);
  }
  return text;
}

}  // namespace placement::testing
