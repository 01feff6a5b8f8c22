#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "placement/model/device_selector.hpp"

// How pods ask for devices, as in resource.k8s.io/v1.
namespace placement {

struct DeviceClass {
  static constexpr ObjectKind kKind{"DeviceClass"};

  std::string cluster;
  std::string name;
  std::vector<DeviceSelector> selectors;
  std::string extended_resource;
  // The creation time, in seconds since 1970. If several classes serve one extended resource, the
  // newest is used.
  std::int64_t created = 0;
};

struct DeviceRequest {
  // One entry of `firstAvailable`. A request that uses `exactly` has a single alternative, without
  // a name.
  struct Alternative {
    std::string name;
    std::string device_class;
    std::vector<DeviceSelector> selectors;
    bool takes_all = false;
    std::int64_t count = 1;
    std::vector<Toleration> tolerations;
    ResourceList capacity;
    bool admin_access = false;

    bool operator==(const Alternative&) const = default;
  };

  std::string name;
  std::vector<Alternative> alternatives;

  bool operator==(const DeviceRequest&) const = default;
};

// Requires the devices of some requests to have the same value of an attribute, or distinct values.
struct DeviceConstraint {
  std::vector<std::string> requests;  // Each is NAME or NAME/ALTERNATIVE. None stands for all.
  std::string attribute;
  bool distinct = false;  // It is a distinctAttribute, and not a matchAttribute.

  bool operator==(const DeviceConstraint&) const = default;
};

struct DeviceClaimSpec {
  static constexpr std::int64_t kMostDevices = 32;

  std::vector<DeviceRequest> requests;
  std::vector<DeviceConstraint> constraints;

  bool operator==(const DeviceClaimSpec&) const = default;
};

// What a claim has been given.
struct DeviceAllocation {
  struct Entry {
    std::string driver, pool, device;
    bool admin_access = false;
    // The claim has only `consumed` of the device, and others may have the rest.
    bool is_share = false;
    ResourceList consumed;
  };

  std::vector<Entry> entries;
  NodeTerms nodes;  // Where the claim's pods can run.
};

struct ResourceClaim {
  static constexpr ObjectKind kKind{"ResourceClaim", /*namespaced=*/true};
  static constexpr std::int32_t kMostPods = 256;

  std::string cluster;
  std::string namespace_name = "default";
  std::string name;
  DeviceClaimSpec spec;
  std::optional<DeviceAllocation> allocation;
  std::vector<std::string> reserved_for;  // The names of its pods.
  bool deleting = false;
};

struct ResourceClaimTemplate {
  static constexpr ObjectKind kKind{"ResourceClaimTemplate", /*namespaced=*/true};

  std::string cluster;
  std::string namespace_name = "default";
  std::string name;
  DeviceClaimSpec spec;
};

Status Validate(const DeviceClass& device_class);
Status Validate(const ResourceClaim& claim);
Status Validate(const ResourceClaimTemplate& claim_template);

}  // namespace placement
