#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "placement/model/fleet.hpp"
#include "placement/model/object.hpp"
#include "placement/model/request.hpp"

namespace placement {

namespace detail {
struct Access;
struct ClusterData;
struct FleetData;
}  // namespace detail

// One cluster of a snapshot. Valid while the snapshot is. Plugins read more through ClusterView.
class ClusterInfo {
 public:
  [[nodiscard]] const Cluster& object() const;
  [[nodiscard]] const std::string& name() const { return object().name; }
  [[nodiscard]] bool ready() const { return object().ready; }
  [[nodiscard]] std::size_t node_count() const;
  [[nodiscard]] Objects objects() const;

 protected:
  friend struct detail::Access;
  explicit ClusterInfo(const detail::ClusterData& data) : data_(&data) {}

  const detail::ClusterData* data_;
};

// The fleet at one moment. It never changes, may outlive its cache, and is safe to read from any
// thread. A copy is a pointer copy.
class Snapshot {
 public:
  Snapshot();  // Of an empty fleet.

  // The number of changes that led here, however they were batched.
  [[nodiscard]] std::uint64_t version() const;

  [[nodiscard]] std::size_t cluster_count() const;
  [[nodiscard]] std::optional<ClusterInfo> FindCluster(std::string_view name) const;
  // These three are in name order.
  [[nodiscard]] std::vector<ClusterInfo> Clusters() const;
  [[nodiscard]] std::vector<ClusterInfo> ReadyClusters() const;
  [[nodiscard]] std::vector<std::string> ClusterNames() const;

  // The binding of the workload with this kind, namespace and name, or null.
  [[nodiscard]] const Request* FindBinding(const ObjectRef& workload) const;
  // In the order of their workloads' kinds, namespaces and names.
  [[nodiscard]] std::vector<const Request*> Bindings() const;

  // The stored objects of the control plane. For those of a cluster, see ClusterInfo::objects.
  [[nodiscard]] Objects objects() const;

 private:
  friend struct detail::Access;
  explicit Snapshot(std::shared_ptr<const detail::FleetData> data);

  std::shared_ptr<const detail::FleetData> data_;
};

// A private copy of a snapshot, which Engine::Place can change. It shares all data with the
// snapshot except the parts that it changes. Not safe to share between threads.
class Fork {
 public:
  explicit Fork(const Snapshot& base);
  Fork(const Fork& other);
  Fork& operator=(const Fork& other);
  ~Fork();

  // The fork as it is now. Later changes do not show in it.
  [[nodiscard]] Snapshot GetSnapshot() const;

 private:
  friend struct detail::Access;

  std::shared_ptr<detail::FleetData> data_;
};

}  // namespace placement
