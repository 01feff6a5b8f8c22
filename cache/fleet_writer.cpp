#include "cache/fleet_writer.hpp"

#include <algorithm>

#include "cache/room/node_groups.hpp"
#include "cache/room/own_pods.hpp"
#include "cache/room/pending_pods.hpp"
#include "placement/plugin/derived_column.hpp"

namespace placement::detail {
namespace {

std::size_t NodeHash(std::string_view name) { return std::hash<std::string_view>()(name); }

std::size_t PodHash(std::string_view namespace_name, std::string_view name) {
  const std::hash<std::string_view> hash;
  return HashCombine(hash(namespace_name) * 31, hash(name));
}

bool TakesTheSame(const Resident& a, const Resident& b) {
  return a.pod_class == b.pod_class && a.cpu == b.cpu && a.memory == b.memory;
}

bool OffersTheSame(const NodeRecord& a, const NodeRecord& b) {
  return a.unschedulable == b.unschedulable && a.allocatable == b.allocatable &&
         a.taints == b.taints && a.labels == b.labels && a.derived == b.derived;
}

template <typename Record>
void RemoveNamed(ByNamespace<Record>& all, const std::string& namespace_name,
                 std::string_view name) {
  std::vector<Cow<Record>>& records = all.Write(namespace_name);
  std::erase_if(records, [&](const Cow<Record>& each) { return each->object.name == name; });
  if (records.empty()) all.Erase(namespace_name);
}

template <typename Record>
void PutNamed(ByNamespace<Record>& all, Record record) {
  RemoveNamed(all, record.object.namespace_name, record.object.name);
  std::vector<Cow<Record>>& records = all.Write(record.object.namespace_name);
  const auto position = std::ranges::partition_point(
      records, [&](const Cow<Record>& each) { return each->object.name < record.object.name; });
  records.emplace(position, std::move(record));
}

}  // namespace

// One change to the members of one cluster.
class FleetWriter::Edit {
 public:
  Edit(FleetData& fleet, HoldKeeper& keeper, Members& members)
      : fleet_(fleet),
        keeper_(keeper),
        members_(members),
        cluster_(fleet.clusters.Write(members.slot)),
        interner_(*fleet.symbols),
        options_(fleet.options.OrDefault()) {}

  void Put(const Node& node) {
    if (options_.node_rewriters.empty()) return Store(node);
    Node rewritten = node;
    for (const auto& rewrite : options_.node_rewriters) rewrite(rewritten);
    rewritten.name = node.name;
    Store(rewritten);
  }

  void Put(const CustomNodeResource& resource) {
    cluster_.SetCompanion(SlotFor(resource.name),
                          Cow(DerivedValues(options_, [&](const DerivedColumn& column) {
                            return column.OfCustomResource(resource);
                          })));
  }

  void Put(const Pod& pod) {
    const std::size_t hash = PodHash(pod.namespace_name, pod.name);
    const std::optional<PodOnNode> old = FindPod(hash, pod.namespace_name, pod.name);
    RemovePending(fleet_, members_.slot, pod.namespace_name, pod.name);
    if (pod.finished || pod.spec.node_name.empty()) {
      RemovePod(hash, old);
      if (!pod.finished && !pod.terminating && !pod.gated) PutPending(fleet_, members_.slot, pod);
      return;
    }
    // Digested before the old version goes, so that an update finds its class still there.
    PodDigest digest = Digest(pod, interner_, options_);
    Cow resident(Resident{cluster_.pods().Share(std::move(digest.pod_class)), digest.cpu,
                          digest.memory, pod.name, pod.started.value_or(INT64_MAX),
                          /*is_pod=*/true, pod.ready});
    // Most updates only bring a new status, which changes no column and no index.
    if (old && TakesTheSame(*old->pod, *resident) && resident->pod_class->claims.empty() &&
        cluster_.row(old->node).node->name.text() == pod.spec.node_name)
      return cluster_.Relist(old->node, old->pod, std::move(resident));

    RemovePod(hash, old);
    const Slot slot = SlotFor(pod.spec.node_name);
    cluster_.AddResident(slot, resident, interner_);
    members_.pods.Add(hash, slot);
    if (old || pod.terminating) {
      if (!old || old->node != slot || !TakesTheSame(*old->pod, *resident))
        keeper_.Recheck(fleet_, members_.slot, slot);
      return;
    }
    if (const std::optional<Slot> freed = keeper_.PodBound(fleet_, members_.slot, slot, *resident))
      FreeIfUnused(*freed);
  }

  void Put(const Namespace& space) {
    NamespaceRecord record{interner_.Intern(space.name), LabelSet(space.labels, interner_)};
    const SymbolId name = record.name;
    cluster_.namespaces.Write(name) = Cow(std::move(record));
    fleet_.clusters.ResetMemo();
  }

  void Put(const ResourceQuota& quota) {
    keeper_.QuotaSeen(fleet_, members_.slot, quota, [&] {
      PutNamed(cluster_.quotas, QuotaRecord{quota, quota.used});
    });
  }

  void Put(const StoredObject& object) {
    ObjectChanged(cluster_.objects.Put(object).get(), &object);
  }

  void Put(const NodeGroupInfo& group) { PutGroup(fleet_, members_.slot, group); }
  void Put(const ScalingInfo& scaling) { cluster_.scaling = Cow(scaling); }

  void Put(const Deletion& deletion) {
    using Kind = Deletion::Kind;
    const std::string& name = deletion.name;
    if (deletion.kind == Kind::kPod) {
      const std::size_t hash = PodHash(deletion.namespace_name, name);
      RemovePod(hash, FindPod(hash, deletion.namespace_name, name));
      RemovePending(fleet_, members_.slot, deletion.namespace_name, name);
    } else if (deletion.kind == Kind::kNamespace) {
      cluster_.namespaces.Erase(interner_.Intern(name));
      fleet_.clusters.ResetMemo();
    } else if (deletion.kind == Kind::kResourceQuota) {
      RemoveNamed(cluster_.quotas, deletion.namespace_name, name);
    } else if (deletion.kind == Kind::kNodeGroup) {
      DeleteGroup(fleet_, members_.slot, name);
    } else if (deletion.kind != Kind::kNode && deletion.kind != Kind::kCustomNodeResource) {
      if (const auto gone = cluster_.objects.Erase(deletion.kind, deletion.namespace_name, name))
        ObjectChanged(gone.get(), nullptr);
    } else if (const std::optional<Slot> found = FindNode(name)) {
      const Slot slot = *found;
      if (deletion.kind == Kind::kNode) {
        SetNode(slot, {.name = cluster_.row(slot).node->name}, false, false);
        keeper_.Recheck(fleet_, members_.slot, slot);
        if (cluster_.nominees)
          std::erase_if(cluster_.nominees.Write(),
                        [&](const Nominee& each) { return each.node == slot; });
      } else {
        cluster_.SetCompanion(slot, {});
      }
      FreeIfUnused(slot);
    }
  }

  void FreeIfUnused(Slot slot) {
    if (!(*cluster_.block(BlockOf(slot)).rows)[RowOf(slot)]) return;
    const NodeRow& row = cluster_.row(slot);
    if (cluster_.is_present(slot) || row.companion || !row.residents.empty()) return;
    members_.nodes.Remove(NodeHash(row.node->name.text()), slot);
    cluster_.FreeSlot(slot);
  }

 private:
  void ObjectChanged(const StoredObject* before, const StoredObject* after) {
    fleet_.clusters.ResetMemo();
    for (const Slot node :
         cluster_.ledgers.ObjectChanged(Access::View(cluster_), before, after, interner_, options_))
      keeper_.Recheck(fleet_, members_.slot, node);
    const ObjectKind& kind = (after != nullptr ? after : before)->kind();
    if (cluster_.has_groups() &&
        (kind == LimitRange::kKind || kind == RuntimeClass::kKind || kind == ListedKind::kKind))
      AdmitDaemonsAgain(fleet_, members_.slot);
  }

  void Store(const Node& node) {
    NodeRecord record = MakeNodeRecord(node, interner_, options_);
    const std::optional<Slot> known = FindNode(node.name);
    const bool is_new = !known;
    const Slot slot = known ? *known : TakeSlotFor(node.name);
    const bool was_present = !is_new && cluster_.is_present(slot);
    const bool differs = !was_present || !OffersTheSame(*cluster_.row(slot).node, record);
    // Before a node of a group takes over the replicas that were planned for it.
    if (differs && !is_new) keeper_.Recheck(fleet_, members_.slot, slot);
    SetNode(slot, std::move(record), true, is_new);
    if (differs)
      keeper_.NodeOffered(fleet_, members_.slot, !was_present && cluster_.node_count() == 1);
  }

  void SetNode(Slot slot, NodeRecord record, bool present, bool is_new) {
    if (!cluster_.has_groups()) return cluster_.SetNode(slot, std::move(record), present);
    const Cow<NodeRecord> before =
        !is_new && cluster_.is_present(slot) ? cluster_.row(slot).node : Cow<NodeRecord>();
    cluster_.SetNode(slot, std::move(record), present);
    NodeChanged(fleet_, members_.slot, slot, before.get());
  }

  [[nodiscard]] std::optional<Slot> FindNode(std::string_view name) const {
    return members_.nodes.Find(
        NodeHash(name), [&](Slot slot) { return cluster_.row(slot).node->name.text() == name; });
  }

  // REQUIRES: the row is filled next.
  Slot TakeSlotFor(std::string_view node_name) {
    const Slot slot = cluster_.TakeSlot();
    members_.nodes.Add(NodeHash(node_name), slot);
    return slot;
  }

  // The node's slot, which is opened for it if the node has not arrived.
  Slot SlotFor(std::string_view node_name) {
    if (const std::optional<Slot> known = FindNode(node_name)) return *known;
    const Slot slot = TakeSlotFor(node_name);
    cluster_.SetNode(slot, {.name = interner_.Intern(node_name)}, false);
    return slot;
  }

  [[nodiscard]] std::optional<PodOnNode> FindPod(std::size_t hash, std::string_view namespace_name,
                                                 std::string_view name) const {
    std::optional<PodOnNode> found;
    std::ignore = members_.pods.Find(hash, [&](Slot slot) {
      for (const Cow<Resident>& each : cluster_.row(slot).residents) {
        if (each->is_pod && each->name == name &&
            each->pod_class->namespace_name.text() == namespace_name)
          found = {slot, each};
      }
      return found.has_value();
    });
    return found;
  }

  void RemovePod(std::size_t hash, const std::optional<PodOnNode>& pod) {
    if (!pod) return;
    cluster_.RemoveResident(pod->node, pod->pod, interner_, Ledger::Departure::kReported);
    members_.pods.Remove(hash, pod->node);
    FreeIfUnused(pod->node);
  }

  FleetData& fleet_;
  HoldKeeper& keeper_;
  Members& members_;
  ClusterData& cluster_;
  const Interner& interner_;
  const CacheOptions& options_;
};

Slot FleetWriter::SlotPool::Take() {
  if (free_.empty()) return next_++;
  const Slot slot = free_.back();
  free_.pop_back();
  return slot;
}

FleetWriter::Clusters::iterator FleetWriter::Open(const std::string& name, FleetData& fleet) {
  const auto [entry, is_new] = clusters_.try_emplace(name);
  if (is_new) {
    entry->second.slot = cluster_slots_.Take();
    fleet.clusters.Open(entry->second.slot, fleet.symbols->Intern(name));
  }
  return entry;
}

void FleetWriter::Close(Clusters::iterator entry, FleetData& fleet) {
  const Slot slot = entry->second.slot;
  keeper_.ClusterDeleted(fleet, slot);
  clusters_.erase(entry);
  fleet.clusters.Close(slot);
  if (fleet.unseated) fleet.unseated.Write().erase(slot);
  cluster_slots_.Give(slot);
}

void FleetWriter::ApplyToMember(const std::string& name, const auto& object, FleetData& fleet) {
  const auto entry = Open(name, fleet);
  if constexpr (std::is_same_v<decltype(object), const Deletion&>) {
    if (object.kind == Deletion::Kind::kCluster) return Close(entry, fleet);
  }
  Members& members = entry->second;
  Edit(fleet, keeper_, members).Put(object);
  const ClusterData& cluster = fleet.clusters[members.slot];
  if (cluster.record) {
    if constexpr (!std::is_same_v<decltype(object), const Pod&>)
      fleet.clusters.RefreshFlags(members.slot);
  } else if (members.nodes.empty() && cluster.namespaces.empty() && cluster.quotas.empty() &&
             cluster.objects.empty() && !cluster.has_groups() && !cluster.scaling &&
             cluster.pending.empty()) {
    Close(entry, fleet);
  }
}

void FleetWriter::Reassign(const std::string& namespace_name, const std::string& name,
                           const FederatedResourceQuota* next, FleetData& fleet) {
  const std::vector<ResourceQuota> assigned =
      next != nullptr ? AssignedQuotas(*next) : std::vector<ResourceQuota>();
  if (const auto* was = Objects(fleet.objects).Find<FederatedResourceQuota>(namespace_name, name)) {
    for (const ResourceQuota& each : AssignedQuotas(*was)) {
      if (std::ranges::count(assigned, each.cluster, &ResourceQuota::cluster) == 0)
        ApplyToMember(each.cluster,
                      Deletion{ObjectKind::kResourceQuota, each.cluster, namespace_name, each.name},
                      fleet);
    }
  }
  for (const ResourceQuota& each : assigned) ApplyToMember(each.cluster, each, fleet);
  DropSettledEntries(fleet, namespace_name);
}

void FleetWriter::Apply(const Change& change, FleetData& fleet) {
  const auto apply = [&]<typename Object>(const Object& object) {
    if constexpr (std::is_same_v<Object, Request>) {
      fleet.bindings.Set(object.workload, Cow(object));
      HoldKeeper::BindingSeen(fleet, object);
    } else if constexpr (std::is_same_v<Object, BindingDeletion>) {
      fleet.bindings.Set(object.workload, {});
    } else if constexpr (std::is_same_v<Object, Cluster>) {
      const Slot slot = Open(object.name, fleet)->second.slot;
      keeper_.Recharge(fleet, slot,
                       [&] { fleet.clusters.SetCluster(slot, object, *fleet.symbols); });
      if (object.summary) keeper_.SummarySeen(fleet, slot);
      SyncUpcoming(fleet.clusters.Write(slot), *fleet.symbols);
    } else if constexpr (std::is_same_v<Object, StoredObject>) {
      if (const auto* quota = object.template As<FederatedResourceQuota>())
        Reassign(quota->namespace_name, quota->name, quota, fleet);
      if (!object.kind().in_control_plane)
        return ApplyToMember(std::string(object.cluster()), object, fleet);
      fleet.objects.Put(object);
    } else {
      if constexpr (std::is_same_v<Object, Deletion>) {
        if (object.kind == FederatedResourceQuota::kKind)
          Reassign(object.namespace_name, object.name, nullptr, fleet);
        if (object.kind.in_control_plane) {
          fleet.objects.Erase(object.kind, object.namespace_name, object.name);
          return;
        }
      }
      ApplyToMember(object.cluster, object, fleet);
    }
  };
  std::visit(apply, change);
  ++fleet.version;
}

void FleetWriter::FreeVacatedRows(const HoldReview& review, FleetData& fleet) {
  for (const auto& [cluster, node] : review.nodes) {
    if (fleet.clusters[cluster].is_present(node)) continue;
    Edit(fleet, keeper_, clusters_.at(fleet.clusters[cluster].name.text())).FreeIfUnused(node);
  }
}

void FleetWriter::Track(const std::string& key, const FleetData& before, FleetData& after) {
  const Cow<Hold>* was = before.holds.Find(key);
  const Cow<Hold>* is = after.holds.Find(key);
  keeper_.Track(key, was != nullptr ? was->get() : nullptr, is != nullptr ? is->get() : nullptr);
  if (was == nullptr) return;
  // A deleted node's row lives on while a reservation is on it.
  for (const Hold::Share& share : (*was)->shares) {
    for (const Slot node : share.nodes) {
      if (after.clusters[share.cluster].is_present(node)) continue;
      Edit(after, keeper_, clusters_.at(after.clusters[share.cluster].name.text()))
          .FreeIfUnused(node);
    }
  }
}

void FleetWriter::Reset(const FleetData& fleet) {
  *this = {};
  fleet.holds.ForEach([&](const std::string& key, const Cow<Hold>& hold) {
    keeper_.Track(key, nullptr, hold.get());
  });
  std::vector<Slot> closed;
  for (std::size_t i = 0; i < fleet.clusters.slot_count(); ++i) {
    const Slot slot = cluster_slots_.Take();
    if (!fleet.clusters.is_open(slot)) {
      closed.push_back(slot);
      continue;
    }
    const ClusterData& cluster = fleet.clusters[slot];
    Members& members = clusters_[cluster.name.text()];
    members.slot = slot;
    for (std::size_t block = 0; block < cluster.block_count(); ++block) {
      const auto& rows = *cluster.block(block).rows;
      for (std::size_t row = 0; row < rows.size(); ++row) {
        if (!rows[row] || rows[row]->node->upcoming) continue;
        const Slot node = SlotAt(block, row);
        members.nodes.Add(NodeHash(rows[row]->node->name.text()), node);
        for (const Cow<Resident>& pod : rows[row]->residents) {
          if (pod->is_pod)
            members.pods.Add(PodHash(pod->pod_class->namespace_name.text(), pod->name), node);
        }
      }
    }
  }
  for (const Slot slot : closed) cluster_slots_.Give(slot);
}

}  // namespace placement::detail
