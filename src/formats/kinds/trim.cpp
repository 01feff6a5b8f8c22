#include "src/formats/kinds/trim.hpp"

#include <string_view>
#include <utility>

#include "src/formats/kinds/abridge.hpp"
#include "src/formats/kinds/encode/writer.hpp"
#include "src/formats/kinds/override_policy.hpp"
#include "src/formats/text/yaml_parser.hpp"

namespace placement::io {
namespace {

// What the decoders read of each kind. A field without a shape is kept whole, the shape of a list
// is that of its items, and the first key that matches counts, where * stands for any ending.
constexpr std::string_view kShapes = R"(
_security: &security {privileged, capabilities, allowPrivilegeEscalation, runAsNonRoot, runAsUser, procMount,
                      seccompProfile: {type}, appArmorProfile: {type}, seLinuxOptions: {type, user, role},
                      windowsOptions: {hostProcess}, sysctls: {name}}
_probe: &probe {httpGet: {host}, tcpSocket: {host}}
_container: &container {name, image, restartPolicy, resources: {requests, limits},
                        ports: {containerPort, hostPort, protocol, hostIP}, securityContext: *security,
                        livenessProbe: *probe, readinessProbe: *probe, startupProbe: *probe,
                        lifecycle: {postStart: *probe, preStop: *probe}}
_volume: &volume {name, persistentVolumeClaim: {claimName},
                  ephemeral: {volumeClaimTemplate: {
                    metadata: {annotations: {volume.beta.kubernetes.io/storage-class}},
                    spec: {storageClassName, accessModes, resources, volumeMode, volumeName,
                           volumeAttributesClassName, selector}}},
                  awsElasticBlockStore: {volumeID}, gcePersistentDisk: {pdName, readOnly},
                  azureDisk: {diskName}, cinder: {volumeID}, portworxVolume: {volumeID},
                  vsphereVolume: {volumePath}, iscsi: {iqn, readOnly}, rbd: {pool, image, readOnly},
                  emptyDir: {medium},
                  "*": {}}
_pod: &pod {containers: *container, initContainers: *container, overhead, resources: {requests, limits},
            hostNetwork, hostPID, hostIPC, os, securityContext: *security, nodeName, nodeSelector, affinity,
            tolerations, topologySpreadConstraints, priority, priorityClassName, preemptionPolicy,
            activeDeadlineSeconds, volumes: *volume, resourceClaims, schedulingGates,
            runtimeClassName, workloadRef: {name}, schedulerName}
_template: &template
  metadata: {labels, annotations: {"container.apparmor.security.beta.kubernetes.io/*"}}
  spec: *pod
Node:
  metadata: {labels}
  annotations: {"katalyst.kubewharf.io/*", cluster.x-k8s.io/owner-name, karpenter.sh/do-not-disrupt,
                cluster-autoscaler.kubernetes.io/scale-down-disabled}
  spec: {taints: {key, value, effect}, unschedulable}
  status: {allocatable, capacity, images}
_resized: &resized {name, allocatedResources, resources: {requests}}
_conditions: &conditions {type, status, reason}
Pod:
  metadata: {labels, deletionTimestamp, ownerReferences: {apiVersion, kind, name, controller}}
  annotations: {kubernetes.io/config.mirror, "karpenter.sh/do-not-*", "cluster-autoscaler.kubernetes.io/safe-to-evict*"}
  spec: *pod
  status:
    {phase, startTime, nominatedNodeName, resize,
     conditions: {type, status, reason, lastTransitionTime},
     containerStatuses: *resized, initContainerStatuses: *resized, resourceClaimStatuses,
     extendedResourceClaimStatus: {resourceClaimName}}
PodGroup: {spec: {minMember, scheduleTimeoutSeconds}}

ResourceBinding: &binding
  metadata: {resourceVersion}
  annotations:
    {propagationpolicy.karmada.io/name, clusterpropagationpolicy.karmada.io/name, "placement/*"}
  spec:
    {resource: {apiVersion, kind, namespace, name, uid}, replicas, replicaRequirements, components,
     placement, schedulerName, schedulePriority, clusters, rescheduleTriggeredAt,
     gracefulEvictionTasks: {fromCluster}, workloadAffinityGroups, suspension: {scheduling},
     requiredBy: {namespace, name}, propagateDeps}
  status:
    {lastScheduledTime, schedulerObservingAffinityName,
     aggregatedStatus:
       {clusterName, applied, health, status: {replicas, readyReplicas, conditions: *conditions}}}
ClusterResourceBinding: *binding

DaemonSet: {spec: {template: *template}}

MachineDeployment: &machines
  annotations:
    {"cluster.x-k8s.io/cluster-api-autoscaler-node-group-*",
     "capacity.cluster-autoscaler.kubernetes.io/*", "placement/*"}
  spec: {clusterName, replicas}
MachinePool: *machines
)";

Value ShapeOfKind(std::string_view kind) {
  static const Tree kTree = [] {
    Tree tree;
    ParseYaml(kShapes, tree);
    return tree;
  }();
  return Value(kTree)[kind];
}

// Calls `keep(member, its shape)` for the members of `object` that `shape` names.
template <typename Keep>
void ForEachKept(Value object, Value shape, const Keep& keep) {
  if (object.type() != Type::kObject) return;
  for (const Value member : object.Members()) {
    for (const Value field : shape.Members()) {
      const std::string_view key = field.key();
      if (key.ends_with('*') ? member.key().starts_with(key.substr(0, key.size() - 1))
                             : member.key() == key) {
        keep(member, field);
        break;
      }
    }
  }
}

void WriteShaped(Value value, Value shape, Writer& out) {
  const auto write_member = [&](Value member, Value inner) {
    WriteShaped(member, inner, out.Key(member.key()));
  };
  switch (value.type()) {
    case Type::kObject:
      return out.Object([&] {
        if (shape.present()) return ForEachKept(value, shape, write_member);
        for (const Value member : value.Members()) write_member(member, shape);
      });
    case Type::kArray:
      return out.Array([&] {
        for (const Value item : value.Items()) WriteShaped(item, shape, out);
      });
    case Type::kString:
      return out.Write(value.Text());
    case Type::kNumber:
      return out.Raw(value.Text());
    default:
      return out.Raw(!value.present() ? "null" : value.Bool() ? "true" : "false");
  }
}

}  // namespace

std::string Trim(const Object& object, const Labels& added, const KindTable& kinds) {
  if (IsOverridePolicy(object)) return Abridge(object, added, kinds);
  const KindDefinition* defined = kinds.Find(object);
  const Value shape = defined != nullptr && !defined->fields.empty() ? kinds.FieldsOf(*defined)
                                                                     : ShapeOfKind(object.kind());
  const Value metadata = object.metadata();
  Labels annotations = added;
  ForEachKept(metadata["annotations"], shape["annotations"],
              [&](Value each, Value /*shape*/) { annotations.emplace(each.key(), each.Text()); });
  for (const Value each : metadata["annotations"].Members()) {
    if (kinds.Exports(each.key())) annotations.emplace(each.key(), each.Text());
  }
  Writer out;
  const auto write = [&](Value member, Value inner) {
    if (member.key() != "metadata") WriteShaped(member, inner, out.Key(member.key()));
  };
  out.Object([&] {
    out.Key("apiVersion").Write(object.api_version());
    out.Key("kind").Write(object.kind());
    out.Key("metadata").Object([&] {
      out.Optional("namespace", metadata["namespace"].Text());
      out.Key("name").Write(metadata["name"].Text());
      out.Optional("annotations", annotations);
      ForEachKept(metadata, shape["metadata"], write);
    });
    ForEachKept(object.root(), shape, write);
  });
  return std::move(out).Finish();
}

}  // namespace placement::io
