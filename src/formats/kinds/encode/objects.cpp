#include "src/formats/kinds/encode/objects.hpp"
#include "src/formats/kinds/fleet.hpp"

#include <cctype>
#include <utility>

#include "src/formats/kinds/encode/writer.hpp"
#include "src/formats/kinds/placement.hpp"

namespace placement::io {
namespace {

struct Header {
  std::string_view api_version;
  std::string_view kind;
  std::string_view namespace_name;
  std::string_view name;
  std::string_view uid;
  const Labels* labels = nullptr;
  const Labels* annotations = nullptr;
  bool deleting = false;
};

// `body(out)` writes the members that follow the metadata.
template <typename Body>
std::string EncodeObject(const Header& header, const Body& body) {
  Writer out;
  out.Object([&] {
    out.Key("apiVersion").Write(header.api_version);
    out.Key("kind").Write(header.kind);
    out.Key("metadata").Object([&] {
      out.Optional("namespace", header.namespace_name);
      out.Key("name").Write(header.name);
      out.Optional("uid", header.uid);
      if (header.labels != nullptr) out.Optional("labels", *header.labels);
      if (header.annotations != nullptr) out.Optional("annotations", *header.annotations);
      if (header.deleting) out.Time("deletionTimestamp", 0);
    });
    body(out);
  });
  return std::move(out).Finish();
}

void WriteApis(Writer& out, const std::vector<ApiResource>& apis) {
  for (auto api = apis.begin(); api != apis.end();) {
    const std::string& version = api->api_version;
    out.Object([&] {
      out.Key("groupVersion").Write(version);
      out.Key("resources").Array([&] {
        for (; api != apis.end() && api->api_version == version; ++api) {
          out.Object([&] { out.Key("kind").Write(api->kind); });
        }
      });
    });
  }
}

void WriteModels(Writer& out, const std::vector<ResourceGrade>& grades) {
  out.Objects("resourceModels", grades, [&](const ResourceGrade& grade) {
    out.Key("grade").Write(&grade - grades.data());
    out.Key("ranges").Array([&] {
      for (const auto& least : grade.least) {
        out.Object([&] {
          out.Key("name").Write(least.first);
          out.Key("min").Amount(least.first, least.second);
        });
      }
    });
  });
}

void WriteSummary(Writer& out, const ResourceSummary& summary) {
  out.Key("resourceSummary").Object([&] {
    out.Optional("allocatable", summary.allocatable);
    out.Optional("allocated", summary.allocated);
    out.Optional("allocating", summary.allocating);
    out.Objects("allocatableModelings", summary.grades, [&](const ResourceGrade& grade) {
      out.Key("grade").Write(&grade - summary.grades.data());
      out.Key("count").Write(grade.count);
    });
  });
}

void WriteClusterStatus(Writer& out, const Cluster& cluster) {
  out.Key("conditions").Array([&] {
    out.Object([&] {
      out.Key("type").Write("Ready");
      out.Key("status").Write(cluster.ready ? "True" : "False");
    });
  });
  if (!cluster.apis.empty()) out.Key("apiEnablements").Array([&] { WriteApis(out, cluster.apis); });
  if (cluster.summary) WriteSummary(out, *cluster.summary);
}

void WritePrevious(Writer& out, const Request& request) {
  out.Objects("clusters", request.previous, [&](const ClusterReplicas& cluster) {
    out.Key("name").Write(cluster.name);
    out.Optional("replicas", cluster.replicas);
  });
}

bool HasGroups(const Request& request) {
  return !request.affinity_group.empty() || !request.anti_affinity_group.empty();
}

// A group is "key=value", of one of the workload's labels.
void WriteGroupKey(Writer& out, std::string_view term, std::string_view group) {
  if (group.empty()) return;
  out.Key(term).Object([&] { out.Key("groupByLabelKey").Write(group.substr(0, group.find('='))); });
}

std::string BindingName(const Request& request) {
  if (request.binding) return request.binding->name;
  std::string kind = request.workload.kind;
  for (char& c : kind) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return request.workload.name + "-" + kind;
}

Labels BindingAnnotations(const Request& request) {
  Labels annotations;
  if (!request.policy.empty()) {
    annotations.emplace(request.workload.namespace_name.empty()
                            ? "clusterpropagationpolicy.karmada.io/name"
                            : "propagationpolicy.karmada.io/name",
                        request.policy);
  }
  Writer out;
  out.Object([&] { out.Additions(request.placement); });
  if (std::string rules = std::move(out).Finish(); rules != "{}") {
    annotations.emplace(kRulesAnnotation, std::move(rules));
  }
  return annotations;
}

void WriteBindingSpec(Writer& out, const Request& request) {
  out.Key("resource").Object([&] {
    out.Optional("apiVersion", request.workload.api_version);
    out.Key("kind").Write(request.workload.kind);
    out.Optional("namespace", request.workload.namespace_name);
    out.Key("name").Write(request.workload.name);
    out.Optional("uid", request.uid);
  });
  out.Optional("replicas", request.replicas);
  if (request.pod) out.ReplicaRequirements(request.pod->spec);
  out.Objects("components", request.components, [&](const Component& component) {
    out.Key("name").Write(component.name);
    out.Key("replicas").Write(component.replicas);
    out.ReplicaRequirements(component.pod.spec);
  });
  out.Key("placement").Object([&] { out.PlacementMembers(request.placement, false); });
  if (request.suspended) out.Key("suspension").Object([&] { out.Flag("scheduling", true); });
  WritePrevious(out, request);
  if (request.priority != 0) {
    out.Key("schedulePriority").Object([&] { out.Key("priority").Write(request.priority); });
  }
  out.Objects("gracefulEvictionTasks", request.evicting_from,
              [&](const std::string& cluster) { out.Key("fromCluster").Write(cluster); });
  if (HasGroups(request)) {
    out.Key("workloadAffinityGroups").Object([&] {
      out.Optional("affinityGroup", request.affinity_group);
      out.Optional("antiAffinityGroup", request.anti_affinity_group);
    });
  }
  if (request.fresh) out.Time("rescheduleTriggeredAt", 1);
}

void WriteBindingStatus(Writer& out, const Request& request) {
  if (request.fresh) out.Time("lastScheduledTime", 0);
  out.Optional("schedulerObservingAffinityName", request.observed_affinity);
  out.Objects("aggregatedStatus", request.applied_on, [&](const std::string& cluster) {
    out.Key("clusterName").Write(cluster);
    out.Flag("applied", true);
  });
}

void WriteTemplate(Writer& out, const PodTemplate& pod) {
  out.Key("template").Object([&] {
    out.Key("metadata").Object([&] { out.Optional("labels", pod.labels); });
    out.Key("spec").Write(pod.spec);
  });
}

void WriteRequestSpec(Writer& out, const Request& request) {
  out.Key("replicas").Write(request.replicas);
  if (request.pod) WriteTemplate(out, *request.pod);
  WritePrevious(out, request);
  out.Key("placement").Object([&] {
    out.PlacementMembers(request.placement, true);
    if (!HasGroups(request)) return;
    out.Key("workloadAffinity").Object([&] {
      WriteGroupKey(out, "affinity", request.affinity_group);
      WriteGroupKey(out, "antiAffinity", request.anti_affinity_group);
    });
  });
}

}  // namespace

std::string Encode(const Cluster& cluster) {
  Labels annotations = cluster.annotations;
  if (!cluster.warning.empty()) annotations.emplace(kWarningAnnotation, cluster.warning);
  const Header header{.api_version = "cluster.karmada.io/v1alpha1",
                      .kind = "Cluster",
                      .name = cluster.name,
                      .labels = &cluster.labels,
                      .annotations = &annotations,
                      .deleting = cluster.deleting};
  return EncodeObject(header, [&](Writer& out) {
    out.Key("spec").Object([&] {
      out.Optional("provider", cluster.provider);
      out.Optional("region", cluster.region);
      out.Optional("zones", cluster.zones);
      out.Optional("taints", cluster.taints);
      if (cluster.summary) WriteModels(out, cluster.summary->grades);
    });
    out.Key("status").Object([&] { WriteClusterStatus(out, cluster); });
  });
}

void Writer::NodeSpecAndStatus(const Node& node, const ResourceList& capacity) {
  Key("spec").Object([&] {
    Optional("taints", node.taints);
    Flag("unschedulable", node.unschedulable);
  });
  Key("status").Object([&] {
    Optional("allocatable", node.allocatable);
    Optional("capacity", capacity);
    Objects("images", node.images, [&](const NodeImage& image) {
      Key("names").Array([&] { Write(image.name); });
      Key("sizeBytes").Write(image.size_bytes);
    });
  });
}

std::string Encode(const Node& node) {
  const Header header{.api_version = "v1",
                      .kind = "Node",
                      .name = node.name,
                      .labels = &node.labels,
                      .annotations = &node.annotations};
  return EncodeObject(header, [&](Writer& out) { out.NodeSpecAndStatus(node, node.capacity); });
}

std::string Encode(const Pod& pod) {
  const Header header{.api_version = "v1",
                      .kind = "Pod",
                      .namespace_name = pod.namespace_name,
                      .name = pod.name,
                      .labels = &pod.labels,
                      .deleting = pod.terminating};
  const char* unfinished = pod.spec.node_name.empty() ? "Pending" : "Running";
  return EncodeObject(header, [&](Writer& out) {
    out.Key("spec").Write(pod.spec);
    out.Key("status").Object([&] {
      out.Key("phase").Write(pod.finished ? "Succeeded" : unfinished);
      if (pod.started) out.Time("startTime", *pod.started);
    });
  });
}

std::string Encode(const ResourceQuota& quota) {
  const Header header{.api_version = "v1",
                      .kind = "ResourceQuota",
                      .namespace_name = quota.namespace_name,
                      .name = quota.name};
  return EncodeObject(header, [&](Writer& out) {
    out.Key("spec").Object([&] { out.Optional("hard", quota.hard); });
    out.Key("status").Object([&] {
      out.Optional("hard", quota.hard);
      out.Optional("used", quota.used);
    });
  });
}

std::string EncodeBinding(const Request& request) {
  const std::string name = BindingName(request);
  const Labels annotations = BindingAnnotations(request);
  const std::string& space = request.workload.namespace_name;
  const Header header{.api_version = "work.karmada.io/v1alpha2",
                      .kind = space.empty() ? "ClusterResourceBinding" : "ResourceBinding",
                      .namespace_name = space,
                      .name = name,
                      .annotations = &annotations};
  return EncodeObject(header, [&](Writer& out) {
    out.Key("spec").Object([&] { WriteBindingSpec(out, request); });
    out.Key("status").Object([&] { WriteBindingStatus(out, request); });
  });
}

std::string EncodePlacementRequest(const Request& request) {
  const Header header{.api_version = "placement/v1",
                      .kind = "PlacementRequest",
                      .namespace_name = request.workload.namespace_name,
                      .name = request.workload.name,
                      .uid = request.uid,
                      .labels = &request.labels,
                      .annotations = &request.annotations};
  return EncodeObject(header, [&](Writer& out) {
    out.Key("spec").Object([&] { WriteRequestSpec(out, request); });
  });
}

}  // namespace placement::io
