#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "placement/model/object.hpp"
#include "placement/model/quantity.hpp"
#include "placement/model/selector.hpp"

// The devices that a member's drivers offer, as in resource.k8s.io/v1.
namespace placement {

struct DeviceVersion {
  std::string text;  // A semantic version, such as "8.9.0".
  bool operator==(const DeviceVersion&) const = default;
};

using DeviceAttribute = std::variant<std::int64_t, bool, std::string, DeviceVersion>;

// How much a device has of one resource, such as memory.
struct DeviceCapacity {
  // How a request for a share is rounded up: to the next of `valid_values`, or else into a range.
  struct Policy {
    std::optional<Quantity> default_amount;
    std::vector<Quantity> valid_values;  // Ascending.
    std::optional<Quantity> min, max, step;
  };

  Quantity value;
  std::optional<Policy> policy;
};

// The nodes that can use a device: the one that `node_name` names, or else those that match
// `terms`.
struct DeviceReach {
  std::string node_name;
  NodeTerms terms;
};

// Amounts that several devices draw on, such as the memory of a partitioned GPU, by the set's name.
using CounterSets = std::map<std::string, ResourceList, std::less<>>;

struct Device {
  std::string name;
  // A key is DOMAIN/NAME, or a bare name in the domain of the device's driver.
  std::map<std::string, DeviceAttribute, std::less<>> attributes;
  std::map<std::string, DeviceCapacity, std::less<>> capacity;
  std::vector<Taint> taints;  // Those with the effect NoSchedule or NoExecute.
  // What the device takes of its pool's shared counters while it is allocated.
  CounterSets consumes;
  bool shareable = false;  // allowMultipleAllocations.
  // A claim that is given this device can be used only on the node for which it was allocated.
  bool binds_to_node = false;
  std::optional<DeviceReach> reach;  // If this is absent, the slice's `reach` applies.
};

struct ResourceSlice {
  static constexpr ObjectKind kKind{"ResourceSlice"};

  std::string cluster;
  std::string name;
  std::string driver;
  std::string pool;
  std::int64_t generation = 0;
  std::int64_t slice_count = 1;
  DeviceReach reach;
  CounterSets counters;
  std::vector<Device> devices;
};

Status Validate(const ResourceSlice& slice);

// The name of an attribute or a capacity, split into its domain and the rest. It points into the
// strings that it was made from.
struct QualifiedName {
  [[nodiscard]] static QualifiedName Of(std::string_view key, std::string_view driver) {
    const std::size_t slash = key.find('/');
    if (slash == std::string_view::npos) return {driver, key};
    return {key.substr(0, slash), key.substr(slash + 1)};
  }

  // The value of this name among a device's attributes or capacities, or null.
  template <typename Map>
  [[nodiscard]] const typename Map::mapped_type* In(const Map& map, std::string_view driver) const {
    for (const auto& [key, value] : map) {
      if (key.size() == name.size()
              ? key == name && domain == driver
              : key.size() == domain.size() + 1 + name.size() && Of(key, driver) == *this)
        return &value;
    }
    return nullptr;
  }

  bool operator==(const QualifiedName&) const = default;

  std::string_view domain, name;
};

}  // namespace placement
