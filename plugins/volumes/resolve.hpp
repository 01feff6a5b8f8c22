#pragma once

#include <string>
#include <string_view>

#include "common/catalog.hpp"

namespace placement {

// One of a pod's volume claims, with the objects behind it.
struct VolumeClaim {
  std::string key;      // "namespace/name". Empty if the claim will get a name that nothing has.
  bool shared = false;  // All replicas use it.
  const VolumeClaimSpec* spec = nullptr;
  const PersistentVolumeClaim* object = nullptr;  // Null if it does not exist yet.
  const PersistentVolume* volume = nullptr;       // Null unless it is bound.
  std::string_view class_name;                    // These two are for a claim that is not bound.
  const StorageClass* storage_class = nullptr;

  // The driver that attaches its volume, or nothing.
  [[nodiscard]] std::string_view driver() const {
    if (volume != nullptr) return volume->driver;
    return storage_class != nullptr ? std::string_view(storage_class->provisioner) : "";
  }
};

// The name of the claim that the replica with this ordinal has.
[[nodiscard]] std::string ClaimNameOf(const PodVolume& volume, std::int32_t ordinal);

// Looks up the claim `name` of `volume`. Nothing if there is no claim to check against nodes, for
// a reason that goes into `findings`.
[[nodiscard]] std::optional<VolumeClaim> ResolveVolume(const PodVolume& volume,
                                                       std::string_view namespace_name,
                                                       std::string_view name,
                                                       const Catalog& catalog, Findings& findings);

}  // namespace placement
