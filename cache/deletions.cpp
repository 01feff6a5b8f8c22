#include "cache/deletions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace placement {
namespace detail {
namespace {

// In the order of Deletion::Kind.
constexpr std::array<std::string_view, 8> kDeletionKinds = {
    "Cluster",   "Node",          "CustomNodeResource",  "Pod",
    "Namespace", "ResourceQuota", "PodDisruptionBudget", "NodeGroup"};

template <typename Record>
void ListNamespaced(const ByNamespace<Record>& all, ObjectNames& names) {
  all.ForEach([&](const std::string& space, const std::vector<Cow<Record>>& records) {
    for (const Cow<Record>& each : records) names.emplace(space, each->object.name);
  });
}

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

std::string_view KindName(Deletion::Kind kind) {
  return kDeletionKinds.at(static_cast<std::size_t>(kind));
}

std::optional<Deletion::Kind> KindNamed(std::string_view name) {
  const auto* const found = std::ranges::find(kDeletionKinds, name);
  if (found == kDeletionKinds.end()) return std::nullopt;
  return static_cast<Deletion::Kind>(found - kDeletionKinds.begin());
}

bool IsNamespaced(Deletion::Kind kind) {
  return kind == Deletion::Kind::kPod || kind == Deletion::Kind::kResourceQuota ||
         kind == Deletion::Kind::kPodDisruptionBudget;
}

std::optional<Deletion> DeletionOf(const Change& change) {
  using Kind = Deletion::Kind;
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
  if (const auto* it = std::get_if<PodDisruptionBudget>(&change))
    return Deletion{Kind::kPodDisruptionBudget, it->cluster, it->namespace_name, it->name};
  if (const auto* it = std::get_if<NodeGroupInfo>(&change))
    return Deletion{Kind::kNodeGroup, it->cluster, "", it->name};
  return std::nullopt;
}

ObjectNames ListObjects(const ClusterData& cluster, Deletion::Kind kind) {
  ObjectNames names;
  switch (kind) {
    case Deletion::Kind::kCluster:
      break;
    case Deletion::Kind::kPod:
      cluster.pending.ForEach([&](const std::string& /*key*/, const Cow<PendingPod>& pod) {
        ListPod(*pod->resident, names);
      });
      [[fallthrough]];
    case Deletion::Kind::kNode:
    case Deletion::Kind::kCustomNodeResource:
      ListOnRows(cluster, kind, names);
      break;
    case Deletion::Kind::kNamespace:
      cluster.namespaces.ForEach([&](SymbolId /*name*/, const Cow<NamespaceRecord>& record) {
        names.emplace("", record->name.text());
      });
      break;
    case Deletion::Kind::kResourceQuota:
      ListNamespaced(cluster.quotas, names);
      break;
    case Deletion::Kind::kPodDisruptionBudget:
      ListNamespaced(cluster.budgets, names);
      break;
    case Deletion::Kind::kNodeGroup:
      for (const Cow<GroupState>& group : cluster.groups.OrDefault())
        names.emplace("", group->spec->object.name);
      break;
  }
  return names;
}

}  // namespace detail

Status Validate(const Deletion& deletion) {
  if (static_cast<std::size_t>(deletion.kind) >= detail::kDeletionKinds.size())
    return Status::Invalid("kind", "it is not one of Deletion::Kind");
  const std::string_view kind = detail::KindName(deletion.kind);
  if (deletion.cluster.empty()) return Status::Invalid("cluster", "it is empty; name the cluster");
  if (deletion.kind == Deletion::Kind::kCluster) {
    if (deletion.name.empty() && deletion.namespace_name.empty()) return {};
    return Status::Invalid(
        "kind",
        "it is kCluster, which deletes the whole cluster and takes no name or namespace; "
        "set the kind of the object to delete, such as kNode");
  }
  if (deletion.name.empty())
    return Status::Invalid("name", fmt::format("it is empty; name the {} to delete", kind));
  if (detail::IsNamespaced(deletion.kind) != deletion.namespace_name.empty()) return {};
  return Status::Invalid(
      "namespace_name",
      deletion.namespace_name.empty()
          ? fmt::format("it is empty; give the {}'s namespace, such as \"default\"", kind)
          : fmt::format("a {} has no namespace; leave it empty", kind));
}

Status Validate(const BindingDeletion& deletion) {
  if (!deletion.workload.kind.empty() && !deletion.workload.name.empty()) return {};
  return Status::Invalid("workload", "give the workload's kind and name, as its binding does");
}

}  // namespace placement
