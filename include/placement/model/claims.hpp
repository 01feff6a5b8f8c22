#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "placement/model/quantity.hpp"
#include "placement/model/selector.hpp"

// The volumes and devices that a pod asks for.
namespace placement {

class ObjectSet;

struct AccessModes {
  bool read_write_once = false;
  bool read_only_many = false;
  bool read_write_many = false;
  bool read_write_once_pod = false;

  bool operator==(const AccessModes&) const = default;
};

// The spec of a PersistentVolumeClaim.
struct VolumeClaimSpec {
  // Absent for the cluster's default class, and empty for none.
  std::optional<std::string> storage_class;
  Quantity size;
  AccessModes access_modes;
  bool is_block = false;  // Its volumeMode is Block.
  std::string attributes_class;
  std::optional<LabelSelector> selector;
  std::string volume_name;

  bool operator==(const VolumeClaimSpec&) const = default;
};

// A volume that comes from a PersistentVolumeClaim. With a name alone, all replicas use that claim.
// With a template alone, each gets a new one, as for an ephemeral volume. With both, a claim of the
// name is used if it exists, and is made from the template if not.
struct PodVolume {
  std::string claim_name;
  std::optional<VolumeClaimSpec> claim_template;
  bool by_ordinal = false;  // Each replica adds its ordinal to the name, as in data-db-0.

  bool operator==(const PodVolume&) const = default;
};

// A disk that the pod's spec names directly, such as an awsElasticBlockStore.
struct InlineDisk {
  enum class Sharing : std::uint8_t { kAlways, kIfReadOnly, kNever };  // By pods of one node.

  std::string driver;  // The CSI driver that attaches it, or else its type, such as "iscsi".
  std::string id;
  Sharing sharing = Sharing::kAlways;
  bool read_only = false;

  bool operator==(const InlineDisk&) const = default;
};

// An entry of spec.resourceClaims. It has one of the two names.
struct PodDeviceClaim {
  std::string claim_name;     // One ResourceClaim for all replicas.
  std::string template_name;  // A ResourceClaimTemplate, of which each replica gets its own claim.
  // Set if `claim_name` was made for one pod, and goes with it. It names the template, and is empty
  // for the claim of an extended resource.
  std::optional<std::string> made_from;

  bool operator==(const PodDeviceClaim&) const = default;
};

// A request such as nvidia.com/gpu, which a DeviceClass serves on the nodes that lack the resource.
struct ExtendedClaim {
  std::string resource;
  std::string device_class;
  std::int64_t count = 0;

  bool operator==(const ExtendedClaim&) const = default;
};

// All the volumes and devices that one pod asks for.
struct PodClaims {
  std::vector<PodVolume> volumes;
  std::vector<InlineDisk> disks;
  std::vector<PodDeviceClaim> devices;

  // These two name the pods for volumes with PodVolume::by_ordinal. A new replica is the pod
  // SET_NAME-ORDINAL, with the lowest ordinal from `first_ordinal` on that no pod or replica has.
  std::string set_name;
  std::int32_t first_ordinal = 0;

  // The plugin ClaimAdmission fills in the rest, for one cluster.
  std::vector<ExtendedClaim> extended;
  std::shared_ptr<const ObjectSet> propagated;  // See Request::propagated.
  // The claims and templates that Karmada will send too, but whose manifests are not known.
  std::vector<std::string> on_their_way;
  // The last three fields are for quotas. This one counts the next replicas whose volume claims
  // still exist from earlier pods.
  std::int32_t replicas_with_claims = 0;
  // The volume claims that must be created, and that all replicas share.
  std::vector<VolumeClaimSpec> new_shared;
  // How many devices each replica asks for, by device class.
  std::map<std::string, std::int64_t, std::less<>> device_counts;

  [[nodiscard]] bool has_volumes() const { return !volumes.empty() || !disks.empty(); }
  // Whether a volume's data outlives the pod. That of an ephemeral volume does not.
  [[nodiscard]] bool keeps_data() const {
    return std::ranges::any_of(volumes, [](const PodVolume& it) { return !it.claim_name.empty(); });
  }
  [[nodiscard]] bool has_devices() const { return !devices.empty() || !extended.empty(); }
  [[nodiscard]] bool empty() const { return !has_volumes() && !has_devices(); }
};

}  // namespace placement
