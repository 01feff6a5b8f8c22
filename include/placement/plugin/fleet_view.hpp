#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include <memory>
#include <string>
#include "placement/model/placement.hpp"
#include "placement/plugin/cluster_view.hpp"
#include "placement/snapshot.hpp"

// What plugins read of the fleet. Clusters lie in blocks just as nodes do.
namespace placement {

namespace detail {
struct ClusterBlockData;
}  // namespace detail

// Up to kBlockRows clusters. Only the rows of Flags::present hold one. Valid while its FleetView
// is.
class ClusterBlock {
 public:
  // Each mask has the clusters of the block that have that property.
  struct Flags {
    RowMask present, ready, deleting;
    RowMask lists_apis, has_summary, has_models, has_quotas, has_groups, has_warning;
    RowMask has_nodes;    // The cluster has nodes besides upcoming ones.
    RowMask has_objects;  // The cluster has Namespaces, or anything in ClusterView::objects().
  };

  [[nodiscard]] std::size_t index() const { return index_; }
  [[nodiscard]] const Flags& flags() const;

  // The amounts of a resource in the clusters' summaries, less what has been placed.
  [[nodiscard]] const ResourceColumns& resource(SymbolId name) const;

  [[nodiscard]] const LabelIndex& labels() const;
  // The clusters' fields, as labels with the keys "provider", "region" and "zone". A cluster may
  // have several zones.
  [[nodiscard]] const LabelIndex& fields() const;
  // The APIs that the clusters serve, as labels whose key is a kind and whose value is its
  // apiVersion.
  [[nodiscard]] const LabelIndex& apis() const;
  [[nodiscard]] const MaskIndex<TaintEntry>& taints() const;

 private:
  friend struct detail::Access;
  ClusterBlock(const detail::ClusterBlockData& data, std::size_t index)
      : data_(&data), index_(index) {}

  const detail::ClusterBlockData* data_;
  std::size_t index_;
};

// A snapshot as columns. Cheap to copy, and safe to read from any thread.
class FleetView {
 public:
  // Valid while `snapshot` is.
  explicit FleetView(const Snapshot& snapshot);

  [[nodiscard]] const Interner& interner() const;

  [[nodiscard]] std::size_t block_count() const;
  [[nodiscard]] ClusterBlock block(std::size_t index) const;
  // REQUIRES: the slot's row is present.
  [[nodiscard]] ClusterView cluster(Slot slot) const;
  [[nodiscard]] std::optional<Slot> Find(std::string_view name) const;
  // The stored objects of the control plane. For those of a cluster, see ClusterInfo::objects.
  [[nodiscard]] Objects objects() const;

  // Finds the DerivedColumn of this name. Throws if the cache was not given the column.
  [[nodiscard]] ColumnId column(std::string_view name) const;

  // Visits the other bindings that share the request's affinity group, or its anti-affinity group.
  enum class Group : std::uint8_t { kAffinity, kAntiAffinity };
  void ForEachInGroup(const Request& request, Group group,
                      const std::function<void(const Request&)>& visit) const;

  // The binding of the object with this kind, namespace and name, or null.
  [[nodiscard]] const Request* FindBinding(const ObjectRef& object) const;
  // The request as it was when its running replicas were placed: Request::placed_as, or else the
  // workload's binding. Null if neither is known, or if nothing has been placed.
  [[nodiscard]] const Request* PlacedAs(const Request& request) const;

  // The pods of the request's PodGroup that run or are reserved, in all clusters.
  [[nodiscard]] std::int64_t CountGroupMembers(const Request& request) const;

  // Returns the result of `compute`, and caches it under `key`. The result is dropped when a
  // cluster is added or removed, or when a cluster's namespaces or objects() change, so it must
  // depend on nothing else. Start the key with your plugin's name.
  template <typename Compute>
  [[nodiscard]] auto Memoize(const std::string& key, const Compute& compute) const {
    using T = const decltype(compute());
    return std::static_pointer_cast<T>(
        MemoizeErased(key, [&] { return std::make_shared<T>(compute()); }));
  }

 private:
  [[nodiscard]] std::shared_ptr<const void> MemoizeErased(
      const std::string& key, const std::function<std::shared_ptr<const void>()>& compute) const;

  friend struct detail::Access;

  explicit FleetView(const detail::FleetData& data) : data_(&data) {}

  const detail::FleetData* data_;
};

// A ClusterAffinity, prepared for one fleet.
class ClusterMatcher {
 public:
  ClusterMatcher(const ClusterAffinity& affinity, const FleetView& fleet);

  // Those of `rows` that match.
  [[nodiscard]] RowMask Select(const ClusterBlock& block, RowMask rows) const;

 private:
  bool only_named_;
  std::vector<Slot> named_, excluded_;
  Selector labels_, fields_;
};

}  // namespace placement
