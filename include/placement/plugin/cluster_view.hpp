#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

#include "placement/model/fleet.hpp"
#include "placement/plugin/columns.hpp"
#include "placement/plugin/derived_column.hpp"
#include "placement/plugin/mask_index.hpp"
#include "placement/plugin/matching.hpp"
#include "placement/plugin/replica.hpp"
#include "placement/snapshot.hpp"

// What plugins read of one cluster. Views are valid while the call that gave them runs.
namespace placement {

namespace detail {
struct NodeBlockData;
}  // namespace detail

// Up to kBlockRows nodes, as columns and indexes. Only the rows of present() hold a node.
class NodeBlock {
 public:
  [[nodiscard]] std::size_t index() const { return index_; }
  [[nodiscard]] const RowMask& present() const;
  [[nodiscard]] const RowMask& unschedulable() const;
  // The placeholders for nodes that a node group has been asked for. present() includes them.
  [[nodiscard]] const RowMask& upcoming() const;
  // The nodes with a NoSchedule or NoExecute taint.
  [[nodiscard]] const RowMask& hard_tainted() const;
  // The nodes with a PreferNoSchedule taint.
  [[nodiscard]] const RowMask& soft_tainted() const;

  [[nodiscard]] const ResourceColumns& resource(SymbolId name) const;
  // The values of a DerivedColumn. Absent where all of the block's values are 0.
  [[nodiscard]] std::optional<Column> derived(ColumnId column) const;

  [[nodiscard]] const LabelIndex& labels() const;
  [[nodiscard]] const MaskIndex<TaintEntry>& taints() const;
  [[nodiscard]] const MaskIndex<ImageEntry>& images() const;
  [[nodiscard]] const MaskIndex<PortEntry>& ports() const;
  // The row of the node with this name, or no row.
  [[nodiscard]] RowMask Named(std::string_view name) const;

  // These two read a single node, which is slower than working on columns.
  // REQUIRES: present().Test(row).
  [[nodiscard]] const std::string& name(std::size_t row) const;
  [[nodiscard]] const LabelSet& labels_of(std::size_t row) const;

 private:
  friend struct detail::Access;
  NodeBlock(const detail::NodeBlockData& data, std::size_t index) : data_(&data), index_(index) {}

  const detail::NodeBlockData* data_;
  std::size_t index_;
};

// A cluster's nodes, grouped into domains by their value of one label.
struct Topology {
  struct Domain {
    std::uint32_t id = 0;
    RowMask rows;
  };
  struct Block {
    RowMask labelled;
    std::vector<Domain> domains;  // Those with a node in this block.
  };

  // Ids run from 0 to domain_count - 1. Slots without the label have the id domain_count.
  std::uint32_t domain_count = 0;
  std::vector<std::uint32_t> domain_of;  // By slot.
  std::vector<Block> blocks;
  bool one_node_each = true;  // No domain has more than one node, as with host names.
};

// The nodes of one grade of Karmada's resource models, less what has been placed on them.
struct GradeNodes {
  std::vector<PodClass::Amount> free;  // What each of the nodes has free, pod slots included.
  std::int64_t count = 0;
};

// A quota, with what has been placed under it counted as used.
struct QuotaView {
  const ResourceQuota* quota = nullptr;
  const ResourceList* used = nullptr;
};

// One cluster as plugins read it: its nodes in blocks, its pods by class, and its quotas.
class ClusterView : public ClusterInfo {
 public:
  // The cluster's own rows of ClusterBlock::labels() and fields().
  [[nodiscard]] std::span<const LabelSet::Label> labels() const;
  [[nodiscard]] std::span<const LabelSet::Label> fields() const;

  [[nodiscard]] std::size_t block_count() const;
  [[nodiscard]] NodeBlock block(std::size_t index) const;

  [[nodiscard]] std::optional<Slot> FindNode(std::string_view name) const;
  // Finds a real node in the same node group as the node `upcoming`. Returns the first by name that
  // passes `test`.
  [[nodiscard]] std::optional<Slot> FindLike(
      Slot upcoming, const std::function<bool(const std::string& name)>& test) const;

  // Whether any block has such a node.
  [[nodiscard]] bool has_unschedulable() const;
  [[nodiscard]] bool has_hard_tainted() const;
  [[nodiscard]] bool has_soft_tainted() const;
  // False if no block has any. True does not promise that one has.
  [[nodiscard]] bool may_have_images() const;
  [[nodiscard]] bool may_have_derived(ColumnId column) const;

  // Groups the nodes by their value of the label `key`. The result is worked out on first use, and
  // kept until nodes or their labels change.
  [[nodiscard]] std::shared_ptr<const Topology> topology(SymbolId key) const;

  // ForEachPodClass visits each class of pods whose labels match `selector`. The span has the slot
  // of each pod's node, in any order, and includes pods whose node is not present. A class of over
  // a thousand pods comes in several calls, each with some of them. Classes are found through an
  // index wherever the selector has an In clause.
  using PodVisitor = std::function<void(const PodClass&, std::span<const Slot>)>;
  void ForEachPodClass(const Selector& selector, const PodVisitor& visit) const;

  // ForEachTermMatching visits each affinity or anti-affinity term, of the cluster's pods, whose
  // selector matches `labels`.
  using TermVisitor = std::function<void(const PodTerm&, std::span<const Slot>)>;
  void ForEachTermMatching(const LabelSet& labels, const TermVisitor& visit) const;
  [[nodiscard]] bool has_pod_terms() const;

  [[nodiscard]] bool HasPendingPod(std::string_view namespace_name, std::string_view name) const;

  // Returns the cluster's Ledger of type T. It is null until the cluster has had a pod or an object
  // that such a ledger tracks.
  template <typename T>
  [[nodiscard]] const T* ledger() const {
    return static_cast<const T*>(FindLedger(typeid(T)));
  }

  // Null if the cluster has no such Namespace object.
  [[nodiscard]] const LabelSet* namespace_labels(SymbolId name) const;
  // The namespace's quotas, in name order.
  [[nodiscard]] std::vector<QuotaView> quotas(std::string_view namespace_name) const;
  [[nodiscard]] std::span<const GradeNodes> grades() const;
  // What one replica, or one set of components, costs here for an hour. That is the provider's
  // price of such pods, if it has one. Otherwise it is the pods' share of a node's price, in the
  // node group where that is lowest.
  [[nodiscard]] std::optional<double> HourlyPriceOf(std::span<const Replica> replicas) const;

 private:
  friend struct detail::Access;
  explicit ClusterView(const detail::ClusterData& data) : ClusterInfo(data) {}

  [[nodiscard]] const Ledger* FindLedger(const std::type_info& type) const;
};

}  // namespace placement
