#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "common/node_matcher.hpp"
#include "placement/model/device_claim.hpp"

namespace placement {

// How a device stands with the selectors that have been applied so far.
enum class Selected : std::uint8_t { kYes, kNo, kError };

// The slices of one pool, read together. It never changes, and any thread may use it.
class DevicePool {
 public:
  struct Entry {
    const Device* device;
    const DeviceReach* reach;
    std::size_t matcher = 0;
    std::vector<std::pair<std::size_t, Quantity>> consumes;  // By position in counters().
  };

  // REQUIRES: `slices` has one or more, all of one driver and pool.
  DevicePool(std::vector<StoredObject> slices, const Interner& interner);

  // Of every generation.
  [[nodiscard]] const std::vector<StoredObject>& slices() const { return slices_; }
  [[nodiscard]] const std::string& driver() const { return first().driver; }
  [[nodiscard]] const std::string& name() const { return first().pool; }
  // Whether its newest generation is complete and consistent.
  [[nodiscard]] bool usable() const { return usable_; }
  // The one node that all its slices name. Empty for a pool that several nodes may reach.
  [[nodiscard]] const std::string& node() const { return node_; }
  // Those of its newest generation, by the names of their slices and then by position.
  [[nodiscard]] const std::vector<Entry>& devices() const { return devices_; }
  [[nodiscard]] const std::vector<Quantity>& counters() const { return counters_; }

  [[nodiscard]] bool Reaches(const Entry& entry, const NodeBlock& nodes, std::size_t row) const;
  // Narrows `selected`, which has an element for each device, wherever it is still kYes.
  void Select(const DeviceSelector& selector, std::span<Selected> selected) const;

 private:
  [[nodiscard]] const ResourceSlice& first() const { return *first_; }
  void AddDevices(
      const ResourceSlice& slice,
      const std::map<std::pair<std::string_view, std::string_view>, std::size_t>& counters,
      const Interner& interner);

  std::vector<StoredObject> slices_;
  const ResourceSlice* first_;
  bool usable_ = true;
  std::string node_;
  std::vector<Entry> devices_;
  std::vector<Quantity> counters_;
  std::vector<NodeMatcher> matchers_;

  mutable std::mutex mutex_;
  mutable std::vector<std::pair<DeviceSelector, std::vector<Selected>>> selections_;
};

// What claims have of one device.
struct DeviceUse {
  int whole = 0;  // More than one only while a reservation and a real claim overlap.
  int shares = 0;
  ResourceList consumed;
};

// By the name of the device. It has no entry for one that is free.
using PoolUse = std::map<std::string, DeviceUse, std::less<>>;

// What a request for `wanted` takes of the capacity `key` of a shareable device. Nothing if the
// capacity's policy allows no such amount.
[[nodiscard]] std::optional<Quantity> ShareOf(const std::string& key,
                                              const DeviceCapacity& capacity,
                                              const ResourceList& wanted, std::string_view driver);

}  // namespace placement
