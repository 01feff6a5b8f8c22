#include "cache/fleet_writer.hpp"

#include <algorithm>

#include "placement/plugin/derived_column.hpp"

namespace placement::detail {
namespace {

std::size_t PodHash(std::string_view namespace_name, std::string_view name) {
  const std::hash<std::string_view> hash;
  return HashCombine(hash(namespace_name) * 31, hash(name));
}

}  // namespace

// One change to the members of one cluster.
class FleetWriter::Edit {
 public:
  Edit(FleetData& fleet, Members& members)
      : members_(members),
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
                            return column.OfCompanion(resource);
                          })));
  }

  void Put(const Pod& pod) {
    const std::size_t hash = PodHash(pod.namespace_name, pod.name);
    if (pod.finished || pod.spec.node_name.empty())
      return RemovePod(hash, pod.namespace_name, pod.name);
    // Digested before the old version goes, so that an update finds its class still there.
    PodDigest digest = Digest(pod, interner_, options_);
    Cow resident(Resident{cluster_.pods().Share(std::move(digest.pod_class)), digest.cpu,
                          digest.memory, pod.name});
    RemovePod(hash, pod.namespace_name, pod.name);
    const Slot slot = SlotFor(pod.spec.node_name);
    cluster_.AddResident(slot, std::move(resident), interner_);
    members_.pods.emplace(hash, slot);
  }

  void Put(const Namespace& space) {
    NamespaceRecord record{interner_.Intern(space.name), LabelSet(space.labels, interner_)};
    const SymbolId name = record.name;
    cluster_.namespaces.Write(name) = Cow(std::move(record));
  }

  void Put(const ResourceQuota& quota) {
    RemoveQuota(quota.namespace_name, quota.name);
    std::vector<Cow<QuotaRecord>>& quotas = cluster_.quotas.Write(quota.namespace_name);
    const auto position = std::ranges::partition_point(
        quotas, [&](const Cow<QuotaRecord>& each) { return each->object.name < quota.name; });
    quotas.emplace(position, QuotaRecord{quota, quota.used});
  }

  void Put(const Deletion& deletion) {
    using Kind = Deletion::Kind;
    const std::string& name = deletion.name;
    if (deletion.kind == Kind::kPod) {
      RemovePod(PodHash(deletion.namespace_name, name), deletion.namespace_name, name);
    } else if (deletion.kind == Kind::kNamespace) {
      cluster_.namespaces.Erase(interner_.Intern(name));
    } else if (deletion.kind == Kind::kResourceQuota) {
      RemoveQuota(deletion.namespace_name, name);
    } else if (const auto found = members_.nodes.find(name); found != members_.nodes.end()) {
      const Slot slot = found->second;
      if (deletion.kind == Kind::kNode) {
        cluster_.SetNode(slot, {.name = cluster_.row(slot).node->name}, false);
      } else {
        cluster_.SetCompanion(slot, {});
      }
      FreeIfUnused(slot);
    }
  }

 private:
  void Store(const Node& node) {
    NodeRecord record = MakeNodeRecord(node, interner_, options_);
    const auto [entry, is_new] = members_.nodes.try_emplace(record.name.text());
    if (is_new) entry->second = members_.node_slots.Take();
    cluster_.SetNode(entry->second, std::move(record), true);
  }

  // The node's slot, which is opened for it if the node has not arrived.
  Slot SlotFor(std::string_view node_name) {
    if (const auto found = members_.nodes.find(node_name); found != members_.nodes.end()) {
      return found->second;
    }
    Symbol name = interner_.Intern(node_name);
    const Slot slot = members_.node_slots.Take();
    members_.nodes.emplace(name.text(), slot);
    cluster_.SetNode(slot, {.name = std::move(name)}, false);
    return slot;
  }

  void FreeIfUnused(Slot slot) {
    const NodeRow& row = cluster_.row(slot);
    if (cluster_.is_present(slot) || row.companion || !row.residents.empty()) return;
    members_.nodes.erase(row.node->name.text());
    members_.node_slots.Give(slot);
    cluster_.FreeSlot(slot);
  }

  void RemovePod(std::size_t hash, std::string_view namespace_name, std::string_view name) {
    for (auto [entry, end] = members_.pods.equal_range(hash); entry != end; ++entry) {
      const Slot slot = entry->second;
      const std::vector<Cow<Resident>>& residents = cluster_.row(slot).residents;
      const auto found = std::ranges::find_if(residents, [&](const Cow<Resident>& each) {
        return each->name == name && each->pod_class->namespace_name.text() == namespace_name;
      });
      if (found == residents.end()) continue;
      cluster_.RemoveResident(slot, Cow<Resident>(*found), interner_);
      members_.pods.erase(entry);
      FreeIfUnused(slot);
      return;
    }
  }

  void RemoveQuota(const std::string& namespace_name, std::string_view name) {
    std::vector<Cow<QuotaRecord>>& quotas = cluster_.quotas.Write(namespace_name);
    std::erase_if(quotas, [&](const Cow<QuotaRecord>& each) { return each->object.name == name; });
    if (quotas.empty()) cluster_.quotas.Erase(namespace_name);
  }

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

void FleetWriter::Apply(const Change& change, FleetData& fleet) {
  const auto open = [&](const std::string& name) {
    const auto [entry, is_new] = clusters_.try_emplace(name);
    if (is_new) {
      entry->second.slot = cluster_slots_.Take();
      fleet.clusters.Open(entry->second.slot, fleet.symbols->Intern(name));
    }
    return entry;
  };
  const auto close = [&](Clusters::iterator entry) {
    const Slot slot = entry->second.slot;
    clusters_.erase(entry);
    fleet.clusters.Close(slot);
    cluster_slots_.Give(slot);
  };
  const auto apply = [&]<typename Object>(const Object& object) {
    if constexpr (std::is_same_v<Object, Request>) {
      fleet.bindings.Set(object.workload, Cow(object));
    } else if constexpr (std::is_same_v<Object, BindingDeletion>) {
      fleet.bindings.Set(object.workload, {});
    } else if constexpr (std::is_same_v<Object, Cluster>) {
      fleet.clusters.SetCluster(open(object.name)->second.slot, object, *fleet.symbols);
    } else {
      const auto entry = open(object.cluster);
      if constexpr (std::is_same_v<Object, Deletion>) {
        if (object.kind == Deletion::Kind::kCluster) return close(entry);
      }
      Members& members = entry->second;
      Edit(fleet, members).Put(object);
      const ClusterData& cluster = fleet.clusters[members.slot];
      if (cluster.record) {
        fleet.clusters.RefreshFlags(members.slot);
      } else if (members.nodes.empty() && cluster.namespaces.empty() && cluster.quotas.empty()) {
        close(entry);
      }
    }
  };
  std::visit(apply, change);
  ++fleet.version;
}

void FleetWriter::Reset(const FleetData& fleet) {
  *this = {};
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
    std::vector<Slot> unused;
    for (std::size_t block = 0; block < cluster.block_count(); ++block) {
      const auto& rows = cluster.block(block).rows;
      for (std::size_t row = 0; row < rows.size(); ++row) {
        const Slot node = members.node_slots.Take();
        if (!rows[row]) {
          unused.push_back(node);
          continue;
        }
        members.nodes.emplace(rows[row]->node->name.text(), node);
        for (const Cow<Resident>& pod : rows[row]->residents) {
          members.pods.emplace(PodHash(pod->pod_class->namespace_name.text(), pod->name), node);
        }
      }
    }
    for (const Slot node : unused) members.node_slots.Give(node);
  }
  for (const Slot slot : closed) cluster_slots_.Give(slot);
}

}  // namespace placement::detail
