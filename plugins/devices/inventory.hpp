#pragma once

#include <memory>
#include <set>
#include <string>

#include "common/pod_claim.hpp"
#include "devices/node_devices.hpp"

namespace placement {

// One cluster's pools of devices, and what is in use of each.
class DeviceInventory {
 public:
  explicit DeviceInventory(const Interner& interner) : interner_(&interner) {}

  // Null if the cluster has no such pool.
  [[nodiscard]] const DevicePool* Find(const std::string& driver, const std::string& pool) const;
  // Whether the node may reach a device of a pool that is not its own alone.
  [[nodiscard]] bool has_shared_pools() const { return !shared_.OrDefault().empty(); }

  // Takes a slice in, or lets it go.
  void Note(const StoredObject& slice, bool exists);
  void Charge(const DeviceAllocation::Entry& entry, int sign);

  // A node that does not exist yet has unused copies of the pools of its group's first node that
  // has any. REQUIRES: the node is present.
  [[nodiscard]] NodeDevices DevicesOf(const ClusterView& cluster, Slot node) const;

 private:
  struct State {
    std::shared_ptr<const DevicePool> pool;  // Null while only claims have named it.
    PoolUse use;
  };

  void List(const std::string& key, const DevicePool& pool, bool exists);

  const Interner* interner_;
  CowMap<std::string, Cow<State>, std::hash<std::string>> pools_;  // By driver and name.
  ListsByKey<std::string> of_node_;
  Cow<std::set<std::string>> shared_;
};

}  // namespace placement
