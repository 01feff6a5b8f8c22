#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "cache/binding_table.hpp"
#include "cache/cluster_table.hpp"
#include "cache/columns/symbol_table.hpp"
#include "cache/room/federated_quotas.hpp"
#include "cache/room/hold.hpp"
#include "placement/cache.hpp"

namespace placement::detail {

// What a Snapshot or a Fork holds. A copy costs a few reference counts, and shares everything until
// it is written to.
struct FleetData {
  std::shared_ptr<const SymbolTable> symbols = std::make_shared<const SymbolTable>();
  Cow<CacheOptions> options;
  std::uint64_t version = 0;
  ClusterTable clusters;
  BindingTable bindings;
  ObjectStore objects;  // Those of the control plane.
  // By WorkloadKey.
  CowMap<std::string, Cow<Hold>, std::hash<std::string>> holds;
  CowMap<std::string, std::vector<Slot>, std::hash<std::string>> nominated_clusters;
  BindingTable promised;  // Of workloads in affinity groups, until their bindings say the same.
  CowMap<std::string, FederatedLedger, std::hash<std::string>> federated;  // By namespace.
  // The clusters that have pending pods, by whether those have been put on nodes. In a cache's own
  // snapshots none have. A slot may have been closed since it was listed.
  Cow<std::set<Slot>> unseated, seated;
};

// The way between the public handles and what they stand for.
struct Access {
  static const FleetData& Data(const Snapshot& snapshot) { return *snapshot.data_; }
  static FleetData& Data(Fork& fork) { return *fork.data_; }
  static Snapshot SnapshotOf(std::shared_ptr<const FleetData> data) {
    return Snapshot(std::move(data));
  }
  // Unlike Fork::GetSnapshot, it changes with the fork, and so makes no later write copy anything.
  static Snapshot Peek(const Fork& fork) { return Snapshot(fork.data_); }

  static const FleetData& Data(const FleetView& fleet) { return *fleet.data_; }
  static const ClusterData& Data(const ClusterInfo& cluster) { return *cluster.data_; }
  // For the private part of a Cache or an Engine.
  template <typename Handle>
  static auto& ImplOf(Handle& handle) {
    return *handle.impl_;
  }

  static ClusterInfo Info(const ClusterData& data) { return ClusterInfo(data); }
  static FleetView View(const FleetData& data) { return FleetView(data); }
  static ClusterView View(const ClusterData& data) { return ClusterView(data); }
  static NodeBlock View(const NodeBlockData& data, std::size_t index) { return {data, index}; }
  static ClusterBlock View(const ClusterBlockData& data, std::size_t index) {
    return {data, index};
  }
};

}  // namespace placement::detail
