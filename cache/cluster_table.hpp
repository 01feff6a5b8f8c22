#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <memory>
#include "cache/cluster_data.hpp"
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
  struct Named {
    std::string_view name;
    Slot slot = 0;
  };

  // The present clusters, in name order.
  [[nodiscard]] std::span<const Named> by_name() const { return order_.OrDefault().by_name; }
  [[nodiscard]] std::span<const std::uint32_t> name_ranks() const {
    return order_.OrDefault().ranks;
  }
  // By slot, a hash of each present cluster's name. No two are equal.
  [[nodiscard]] std::span<const std::uint32_t> name_hashes() const {
    return order_.OrDefault().hashes;
  }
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
  struct Order {
    std::vector<Named> by_name;
    std::vector<std::uint32_t> ranks;
    std::vector<std::uint32_t> hashes;
    bool has_bumped = false;  // Some hash was raised, because an earlier name has the same.
  };

  void Replace(Slot slot, Cow<ClusterRecord> next);
  void SetListed(const Named& cluster, bool listed);
  static void HashNames(Order& order, const Named& changed, bool listed);

  CowVector<Cow<ClusterData>, 32> clusters_;
  CowVector<Cow<ClusterBlockData>, 8> blocks_;
  Cow<Order> order_;
  std::shared_ptr<Memo> memo_ = std::make_shared<Memo>();
};

}  // namespace placement::detail
