#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cache/columns/node_block.hpp"
#include "cache/columns/pod_index.hpp"
#include "cache/ledgers.hpp"
#include "cache/object_store.hpp"
#include "cache/upcoming_rows.hpp"
#include "placement/plugin/cow_map.hpp"

namespace placement::detail {

// A Cluster as stored. It keeps alive the symbols of its block's indexes.
struct ClusterRecord {
  Cluster object;
  LabelSet labels;
  std::vector<LabelSet::Label> fields, apis;
  std::vector<TaintRecord> taints;
  Amounts allocatable, used;
  std::vector<GradeNodes> grades;
};

struct NamespaceRecord {
  Symbol name;
  LabelSet labels;
};

struct QuotaRecord {
  ResourceQuota object;
  ResourceList used;  // With what has been placed.
};

// One replica of a workload that waits for room on a node.
struct Nominee {
  Slot node = 0;
  Cow<Resident> resident;
  Cow<Request> request;
};

// A pod that waits for a node.
struct PendingPod {
  PodTemplate pod;
  Cow<Resident> resident;
  std::string nominated_node;
  bool unschedulable = false;
  std::int64_t unschedulable_since = 0;
};

// The node that a pending pod is expected to get. Only forks have these.
struct PendingSeat {
  Slot node = 0;
  Cow<PendingPod> pod;
};

// Which parts of a node group the cache has worked out by itself.
struct Inferred {
  bool group = false;
  bool node_template = false;
  bool price = false;
};

struct GroupSpec {
  NodeGroupInfo object;
  Selector selector;
  NodeRecord fresh;
  std::vector<Cow<Resident>> daemons;
  Inferred inferred;
};

struct GroupState {
  Cow<GroupSpec> spec;
  std::int32_t registered = 0;  // Its real nodes that are present.
  UpcomingRows upcoming;
  std::size_t ordered = 0;  // How many of those, from the first, its target covers.
};

// Objects of one kind by namespace, in name order.
template <typename Record>
using ByNamespace = CowMap<std::string, std::vector<Cow<Record>>, std::hash<std::string>>;

// Replicas that were placed on a cluster with resource models, and the grades that they leave.
struct ModelUse {
  std::vector<std::pair<Cow<Resident>, std::int32_t>> placed;
  std::vector<GradeNodes> grades;
};

// Everything in one cluster. A copy shares all of it, and is what a trial placement writes to.
struct ClusterData {
  Symbol name;
  Cow<ClusterRecord> record;  // Empty until the Cluster object arrives.
  CowMap<SymbolId, Cow<NamespaceRecord>> namespaces;
  ByNamespace<QuotaRecord> quotas;
  ObjectStore objects;
  Ledgers ledgers;                     // The methods below tell them of nodes and residents.
  Cow<std::vector<Nominee>> nominees;  // In the order that they came.
  Cow<ModelUse> model_use;
  Cow<std::vector<Cow<GroupState>>> groups;  // In name order.
  Cow<ScalingInfo> scaling;
  CowMap<std::string, Cow<PendingPod>, std::hash<std::string>> pending;  // By "namespace/name".
  Cow<std::vector<PendingSeat>> seats;

  struct Counts {
    std::int32_t real = 0, unschedulable = 0, hard_tainted = 0, soft_tainted = 0;  // Nodes.
  };
  [[nodiscard]] const Counts& counts() const { return counts_; }
  [[nodiscard]] std::size_t node_count() const { return static_cast<std::size_t>(counts_.real); }
  [[nodiscard]] bool has_groups() const { return !groups.OrDefault().empty(); }
  [[nodiscard]] std::size_t block_count() const { return blocks_.size(); }
  [[nodiscard]] const NodeBlockData& block(std::size_t index) const { return *blocks_[index]; }
  // Only to be fetched ahead; null without blocks.
  [[nodiscard]] const void* block_list() const {
    return block_count() == 0 ? nullptr : &blocks_[0];
  }
  [[nodiscard]] const NodeRow& row(Slot slot) const {
    return block(BlockOf(slot)).row(RowOf(slot));
  }
  [[nodiscard]] bool is_present(Slot slot) const {
    return block(BlockOf(slot)).present.Test(RowOf(slot));
  }
  // False if no node has ever had any, which spares plugins a look at each block.
  [[nodiscard]] bool has_images() const { return has_images_; }
  [[nodiscard]] bool has_derived(ColumnId column) const;
  [[nodiscard]] const PodIndex& pods() const { return pods_; }
  [[nodiscard]] std::shared_ptr<const Topology> topology(SymbolId key) const;

  // Calls visit(slot) for each node that is present and not merely upcoming.
  template <typename Visit>
  void ForEachRealNode(const Visit& visit) const {
    for (std::size_t index = 0; index < block_count(); ++index) {
      (block(index).present & ~block(index).upcoming).ForEach([&](std::size_t row) {
        visit(SlotAt(index, row));
      });
    }
  }
  // Calls visit(slot, resident) for each resident, even if its node is not present.
  template <typename Visit>
  void ForEachResident(const Visit& visit) const {
    for (std::size_t index = 0; index < block_count(); ++index) {
      const auto& rows = *block(index).rows;
      for (std::size_t row = 0; row < rows.size(); ++row) {
        if (!rows[row]) continue;
        for (const Cow<Resident>& each : rows[row]->residents) visit(SlotAt(index, row), each);
      }
    }
  }

  // An unused slot, which SetNode must fill next. See NodeBlockData for the rest.
  Slot TakeSlot();
  void SetNode(Slot slot, NodeRecord node, bool present);
  void SetCompanion(Slot slot, Cow<std::vector<std::int64_t>> values);
  void AddResident(Slot slot, Cow<Resident> resident, const Interner& interner) {
    Occupy(slot, *resident, interner);
    List(slot, std::move(resident));
  }
  void Occupy(Slot slot, const Resident& resident, const Interner& interner);
  void List(Slot slot, Cow<Resident> resident) {
    WriteBlock(slot).List(RowOf(slot), std::move(resident));
  }
  void Relist(Slot slot, const Cow<Resident>& old, Cow<Resident> like) {
    WriteBlock(slot).Relist(RowOf(slot), old, std::move(like));
  }
  void RemoveResident(Slot slot, const Cow<Resident>& resident, const Interner& interner,
                      Ledger::Departure departure = Ledger::Departure::kForeseen);
  [[nodiscard]] std::optional<Slot> FindNode(std::string_view node_name) const;
  // REQUIRES: the row is not present and holds nothing.
  void FreeSlot(Slot slot);

 private:
  // Shared by all versions of the cluster that have the same nodes with the same labels.
  struct Topologies {
    std::mutex mutex;
    std::vector<std::pair<SymbolId, std::shared_ptr<const Topology>>> by_key;
  };

  void NoteDerived(const std::vector<std::int64_t>& values);
  void Count(const NodeBlockData& own, std::size_t row, int sign);
  NodeBlockData& WriteBlock(Slot slot) { return blocks_.Write(BlockOf(slot)).Write(); }

  CowVector<Cow<NodeBlockData>, 32> blocks_;
  Counts counts_;
  bool has_images_ = false;
  std::uint64_t derived_in_use_ = 0;  // A bit for each column; the last stands for all from there.
  Cow<std::vector<Slot>> free_slots_;
  PodIndex pods_;
  std::shared_ptr<Topologies> topologies_;
};

}  // namespace placement::detail
