#include "volumes/resolve.hpp"

#include <fmt/format.h>

namespace placement {
namespace {

constexpr std::string_view kClaimKind = PersistentVolumeClaim::kKind.name;

// Returns false if the class cannot be told.
bool FindStorageClass(const Catalog& catalog, VolumeClaim& claim, Findings& findings) {
  const std::optional<std::string>& named = claim.spec->storage_class;
  if (named && named->empty()) return true;
  claim.storage_class =
      named ? catalog.Find<StorageClass>("", *named) : catalog.DefaultStorageClass();
  if (named) claim.class_name = *named;
  if (claim.storage_class != nullptr) claim.class_name = claim.storage_class->name;
  // A volume that was made by hand can have a class that does not exist.
  if (claim.storage_class != nullptr || catalog.cluster().Knows(StorageClass::kKind)) return true;
  NoteUnknownKind(StorageClass::kKind.name, claim.class_name, findings.unchecked);
  return false;
}

}  // namespace

std::string ClaimNameOf(const PodVolume& volume, std::int32_t ordinal) {
  return volume.by_ordinal ? fmt::format("{}-{}", volume.claim_name, ordinal) : volume.claim_name;
}

std::optional<VolumeClaim> ResolveVolume(const PodVolume& volume, std::string_view namespace_name,
                                         std::string_view name, const Catalog& catalog,
                                         Findings& findings) {
  VolumeClaim claim{.shared = !volume.claim_template};
  if (!name.empty()) {
    claim.key = KeyOf(namespace_name, name);
    claim.object = catalog.cluster().Find<PersistentVolumeClaim>(namespace_name, name);
  }
  if (const PersistentVolumeClaim* object = claim.object) {
    claim.spec = &object->spec;
    if (object->deleting || object->lost)
      findings.Refuse(kClaimKind, name,
                      object->lost ? "it has lost its volume" : "it is being deleted");
    if (object->bound) {
      claim.volume = catalog.cluster().Find<PersistentVolume>("", object->spec.volume_name);
      if (claim.volume != nullptr) return claim;
      catalog.NoteMissing(PersistentVolume::kKind, object->spec.volume_name, findings);
      return std::nullopt;
    }
  } else if (volume.claim_template) {
    claim.spec = &*volume.claim_template;
  } else if (const auto* sent =
                 catalog.FindPropagated<PersistentVolumeClaim>(namespace_name, name)) {
    claim.spec = &sent->spec;
    findings.warnings.push_back(fmt::format(
        "the {} {:?} is new in a cluster that gets replicas, so its volume is empty there",
        kClaimKind, name));
  } else {
    catalog.NoteMissing(PersistentVolumeClaim::kKind, name, findings);
    return std::nullopt;
  }

  if (!FindStorageClass(catalog, claim, findings)) return std::nullopt;
  const StorageClass* own = claim.storage_class;
  if (own != nullptr && own->waits_for_consumer && claim.spec->volume_name.empty()) return claim;
  if (claim.object != nullptr) {
    findings.Refuse(kClaimKind, name, "pod has unbound immediate PersistentVolumeClaims");
  } else if (claim.spec->volume_name.empty()) {
    findings.warnings.push_back(fmt::format(
        "a new claim of {} binds at once, so its volume's zone will be chosen without regard to "
        "the pod; a class with volumeBindingMode WaitForFirstConsumer avoids that",
        claim.class_name.empty() ? "no class" : fmt::format("the class {:?}", claim.class_name)));
  }
  return claim;
}

}  // namespace placement
