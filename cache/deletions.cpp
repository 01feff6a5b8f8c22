#include "cache/deletions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include "cache/room/federated_quotas.hpp"

namespace placement {
namespace detail {
namespace {

void ListPod(const Resident& pod, ObjectNames& names) {
  if (pod.is_pod) names.emplace(pod.pod_class->namespace_name.text(), pod.name);
}

// Nodes, their CustomNodeResources and their pods. The last two may be on a node that is absent.
void ListOnRows(const ClusterData& cluster, Deletion::Kind kind, ObjectNames& names) {
  for (std::size_t block = 0; block < cluster.block_count(); ++block) {
    const auto& rows = *cluster.block(block).rows;
    for (std::size_t index = 0; index < rows.size(); ++index) {
      if (!rows[index] || rows[index]->node->upcoming) continue;
      const NodeRow& row = *rows[index];
      if (kind == Deletion::Kind::kPod) {
        for (const Cow<Resident>& pod : row.residents) ListPod(*pod, names);
      } else if (kind == Deletion::Kind::kNode ? cluster.is_present(SlotAt(block, index))
                                               : static_cast<bool>(row.companion)) {
        names.emplace("", row.node->name.text());
      }
    }
  }
}

}  // namespace

std::optional<Deletion> DeletionOf(const Change& change) {
  using Kind = ObjectKind;
  if (const auto* it = std::get_if<Cluster>(&change)) return Deletion{Kind::kCluster, it->name};
  if (const auto* it = std::get_if<Node>(&change))
    return Deletion{Kind::kNode, it->cluster, "", it->name};
  if (const auto* it = std::get_if<CustomNodeResource>(&change))
    return Deletion{Kind::kCustomNodeResource, it->cluster, "", it->name};
  if (const auto* it = std::get_if<Pod>(&change))
    return Deletion{Kind::kPod, it->cluster, it->namespace_name, it->name};
  if (const auto* it = std::get_if<Namespace>(&change))
    return Deletion{Kind::kNamespace, it->cluster, "", it->name};
  if (const auto* it = std::get_if<ResourceQuota>(&change))
    return Deletion{Kind::kResourceQuota, it->cluster, it->namespace_name, it->name};
  if (const auto* it = std::get_if<NodeGroupInfo>(&change))
    return Deletion{Kind::kNodeGroup, it->cluster, "", it->name};
  if (const auto* it = std::get_if<StoredObject>(&change)) {
    return Deletion{it->kind(), std::string(it->cluster()), std::string(it->namespace_name()),
                    std::string(it->name())};
  }
  return std::nullopt;
}

std::string Describe(const Change& change) {
  const auto binding = [](const ObjectRef& workload) {
    return fmt::format("binding of {:?}", workload.namespace_name + "/" + workload.name);
  };
  if (const auto* it = std::get_if<Request>(&change)) return binding(it->workload);
  if (const auto* it = std::get_if<BindingDeletion>(&change)) return binding(it->workload);
  if (const auto* it = std::get_if<ScalingInfo>(&change))
    return fmt::format("limits of cluster {:?}", it->cluster);
  if (const auto* it = std::get_if<Deletion>(&change)) {
    return it->name.empty()
               ? fmt::format("deletion in cluster {:?}", it->cluster)
               : fmt::format("deletion of {:?} of cluster {:?}", it->name, it->cluster);
  }
  const auto [kind, cluster, namespace_name, name] = DeletionOf(change).value_or(Deletion());
  if (kind == ObjectKind::kCluster) return fmt::format("Cluster {:?}", cluster);
  return fmt::format("{} {:?}{}", kind.name, kind.namespaced ? namespace_name + "/" + name : name,
                     kind.in_control_plane ? "" : fmt::format(" of cluster {:?}", cluster));
}

ObjectNames ListObjects(const ClusterData& cluster, ObjectKind kind) {
  ObjectNames names;
  if (kind == ObjectKind::kPod) {
    cluster.pending.ForEach([&](const std::string& /*key*/, const Cow<PendingPod>& pod) {
      ListPod(*pod->resident, names);
    });
    ListOnRows(cluster, kind, names);
  } else if (kind == ObjectKind::kNode || kind == ObjectKind::kCustomNodeResource) {
    ListOnRows(cluster, kind, names);
  } else if (kind == ObjectKind::kNamespace) {
    cluster.namespaces.ForEach([&](SymbolId /*name*/, const Cow<NamespaceRecord>& record) {
      names.emplace("", record->name.text());
    });
  } else if (kind == ObjectKind::kResourceQuota) {
    cluster.quotas.ForEach([&](const std::string& space, const auto& records) {
      for (const Cow<QuotaRecord>& each : records) {
        if (!IsAssignedQuota(each->object.name)) names.emplace(space, each->object.name);
      }
    });
  } else if (kind == ObjectKind::kNodeGroup) {
    for (const Cow<GroupState>& group : cluster.groups.OrDefault())
      names.emplace("", group->spec->object.name);
  } else {
    cluster.objects.ForEach(
        kind, [&](const StoredObject& each) { names.emplace(each.namespace_name(), each.name()); });
  }
  return names;
}

}  // namespace detail

Status Validate(const Deletion& deletion) {
  const ObjectKind& kind = deletion.kind;
  if (kind.name.empty()) return Status::Invalid("kind", "it has no name; give one such as kNode");
  if (deletion.cluster.empty() != kind.in_control_plane) {
    return Status::Invalid(
        "cluster",
        kind.in_control_plane
            ? fmt::format(
                  "a {} belongs to the control plane, not to a cluster; leave this field empty",
                  kind.name)
            : "it is empty; name the cluster");
  }
  if (kind == ObjectKind::kCluster) {
    if (deletion.name.empty() && deletion.namespace_name.empty()) return {};
    return Status::Invalid(
        "kind",
        "it is kCluster, which deletes the whole cluster and takes no name or namespace; "
        "set the kind of the object to delete, such as kNode");
  }
  if (deletion.name.empty())
    return Status::Invalid("name", fmt::format("it is empty; name the {}", kind.name));
  if (kind.namespaced != deletion.namespace_name.empty()) return {};
  return Status::Invalid(
      "namespace_name",
      kind.namespaced
          ? fmt::format("it is empty; give the {}'s namespace, such as \"default\"", kind.name)
          : fmt::format("a {} has no namespace; leave it empty", kind.name));
}

Status Validate(const StoredObject& object) {
  if (!object.status().ok()) return object.status();
  return Validate(detail::DeletionOf(object).value_or(Deletion()));
}

Status Validate(const BindingDeletion& deletion) {
  if (!deletion.workload.kind.empty() && !deletion.workload.name.empty()) return {};
  return Status::Invalid("workload", "give the workload's kind and name, as its binding does");
}

}  // namespace placement
