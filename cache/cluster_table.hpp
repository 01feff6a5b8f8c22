#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <atomic>
#include <memory>
#include <mutex>
#include "cache/cluster_data.hpp"
#include "cache/cluster_order.hpp"
#include "cache/memo.hpp"
#include "placement/plugin/fleet_view.hpp"

namespace placement::detail {

struct ClusterBlockData {
  ClusterBlock::Flags flags;
  ResourceTable resources;
  Cow<LabelIndex> labels, fields, apis;
  Cow<MaskIndex<TaintEntry>> taints;
};

// The clusters by slot, with the columns and indexes that cluster plugins scan.
class ClusterTable {
 public:
  using Named = ClusterOrder::Named;

  // The present clusters, in name order.
  [[nodiscard]] std::span<const Named> by_name() const { return order().by_name; }
  [[nodiscard]] std::span<const std::uint32_t> name_ranks() const { return order().ranks; }
  // By slot, a hash of each present cluster's name. No two are equal.
  [[nodiscard]] std::span<const std::uint32_t> name_hashes() const { return order().hashes; }
  [[nodiscard]] std::optional<Slot> Find(std::string_view name) const;

  [[nodiscard]] std::size_t block_count() const { return blocks_.size(); }
  [[nodiscard]] const ClusterBlockData& block(std::size_t index) const { return *blocks_[index]; }
  [[nodiscard]] std::size_t slot_count() const { return clusters_.size(); }
  [[nodiscard]] bool is_open(Slot slot) const { return static_cast<bool>(clusters_[slot]); }
  [[nodiscard]] const ClusterData& operator[](Slot slot) const { return *clusters_[slot]; }

  // Starts an empty cluster, which is not present. New slots must come in rising order.
  void Open(Slot slot, Symbol name);
  void SetCluster(Slot slot, const Cluster& cluster, const Interner& interner);
  // Removes the cluster and all that is in it.
  void Close(Slot slot);

  // Call RefreshFlags after adding or removing nodes or quotas.
  ClusterData& Write(Slot slot) { return clusters_.Write(slot).Write(); }
  void RefreshFlags(Slot slot);
  // Takes from what the cluster's summary has free. A negative amount gives back.
  void Use(Slot slot, const Symbol& resource, std::int64_t amount);

  // For FleetView::Memoize. Call ResetMemo after changing a cluster's namespaces or objects.
  [[nodiscard]] Memo& memo() const { return *memo_; }
  void ResetMemo() { memo_ = std::make_shared<Memo>(); }

 private:
  // The order is worked out when it is first read, so that loading many clusters sorts them once.
  // All tables that share one of these have the same clusters.
  struct LazyOrder {
    Cow<ClusterOrder> earlier;  // It lacks the clusters that have been added since.
    std::mutex mutex;
    std::atomic<bool> is_ready = false;
    Cow<ClusterOrder> complete;
  };

  [[nodiscard]] const ClusterOrder& order() const {
    if (!order_->is_ready.load(std::memory_order_acquire)) CompleteOrder();
    return order_->complete.OrDefault();
  }
  void CompleteOrder() const;
  void Replace(Slot slot, Cow<ClusterRecord> next);
  void SetListed(const Named& cluster, bool listed);

  CowVector<Cow<ClusterData>, 32> clusters_;
  CowVector<Cow<ClusterBlockData>, 8> blocks_;
  CowMap<std::string_view, Slot, std::hash<std::string_view>> slots_;  // Of the present clusters.
  std::shared_ptr<LazyOrder> order_ = std::make_shared<LazyOrder>();
  std::shared_ptr<Memo> memo_ = std::make_shared<Memo>();
};

}  // namespace placement::detail
