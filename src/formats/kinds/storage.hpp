#pragma once

#include <optional>
#include <vector>

#include "placement/cache.hpp"
#include "placement/document.hpp"
#include "placement/model/claims.hpp"

// Volumes, and the kinds that say where they can be.
namespace placement::io {

[[nodiscard]] std::vector<KindDefinition> StorageKinds();

// `claim` is a PersistentVolumeClaim or a template for one.
[[nodiscard]] VolumeClaimSpec DecodeVolumeClaimSpec(Value claim);
// The same for a claim's bare `spec`, which has no annotation to name a class.
[[nodiscard]] VolumeClaimSpec DecodeBareClaimSpec(Value spec);
// `source` is a member of a volume, such as its awsElasticBlockStore. Nothing unless it is a disk
// that nodes attach or that pods compete for.
[[nodiscard]] std::optional<InlineDisk> DecodeDisk(Value source);

}  // namespace placement::io
