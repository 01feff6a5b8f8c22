#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "placement/model/claims.hpp"
#include "placement/model/object.hpp"

// A member's objects that say where a volume can be. Wherever these name a driver, one of
// Kubernetes' in-tree volume types is given as the CSI driver that it has migrated to.
namespace placement {

struct StorageClass {
  static constexpr ObjectKind kKind{"StorageClass"};

  std::string cluster;
  std::string name;
  bool is_default = false;
  // The creation time, in seconds since 1970. Of several default classes, the newest is used.
  std::int64_t created = 0;
  std::string provisioner;  // Empty for kubernetes.io/no-provisioner.
  bool waits_for_consumer = false;
  NodeTerms allowed_topologies;
};

struct PersistentVolumeClaim {
  static constexpr ObjectKind kKind{"PersistentVolumeClaim", /*namespaced=*/true};

  std::string cluster;
  std::string namespace_name = "default";
  std::string name;
  std::string uid;
  VolumeClaimSpec spec;
  bool bound = false;  // The claim is bound to the volume spec.volume_name.
  bool lost = false;
  bool deleting = false;
  std::string selected_node;  // Its volume is being provisioned for this node.
};

struct PersistentVolume {
  static constexpr ObjectKind kKind{"PersistentVolume"};

  struct ClaimRef {
    std::string namespace_name, name, uid;
  };

  std::string cluster;
  std::string name;
  Labels labels;
  std::string storage_class;
  Quantity capacity;
  AccessModes access_modes;
  bool is_block = false;
  std::string attributes_class;
  NodeTerms node_affinity;
  std::optional<ClaimRef> claim;
  bool available = true;  // Its phase is Available, or it has none yet.
  bool deleting = false;
  std::string driver, handle;  // Empty unless a CSI driver serves it.
};

struct CsiDriver {
  static constexpr ObjectKind kKind{"CSIDriver"};

  std::string cluster;
  std::string name;
  bool attaches = true;
  bool reports_capacity = false;
};

struct CsiNode {
  static constexpr ObjectKind kKind{"CSINode"};

  struct Driver {
    std::optional<std::int32_t> most_volumes;
    std::vector<std::string> topology_keys;
  };

  std::string cluster;
  std::string name;
  std::map<std::string, Driver, std::less<>> drivers;
};

struct CsiStorageCapacity {
  static constexpr ObjectKind kKind{"CSIStorageCapacity", /*namespaced=*/true};

  std::string cluster;
  std::string namespace_name = "default";
  std::string name;
  std::string storage_class;
  NodeTerms nodes;
  std::optional<Quantity> capacity;
  std::optional<Quantity> largest_volume;
};

struct VolumeAttachment {
  static constexpr ObjectKind kKind{"VolumeAttachment"};

  std::string cluster;
  std::string name;
  std::string node;
  std::string volume;  // A PersistentVolume's name.
};

}  // namespace placement
