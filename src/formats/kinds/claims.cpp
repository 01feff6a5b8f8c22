#include "src/formats/kinds/claims.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "src/formats/kinds/storage.hpp"
#include "src/formats/text/wording.hpp"

namespace placement::io {
namespace {

// An export of version 1 kept only the names and the types of these.
void NoteUntold(std::string_view what, Value item, PodSpec& pod) {
  pod.missing_facts.push_back(
      {.what = "claims",
       .message = fmt::format("the pod's {} {} does not say what it uses; complete the manifest, "
                              "or export the fleet again",
                              what, Quote(item["name"].Text()))});
}

void AddVolume(Value volume, PodSpec& pod) {
  PodClaims& claims = pod.claims;
  for (const Value source : volume.Members()) {
    if (source.type() != Type::kObject) continue;
    if (source.key() == "persistentVolumeClaim") {
      if (source["claimName"].empty()) return NoteUntold("volume", volume, pod);
      claims.volumes.push_back({.claim_name = source["claimName"].String()});
    } else if (source.key() == "ephemeral") {
      if (source["volumeClaimTemplate"].empty()) return NoteUntold("volume", volume, pod);
      claims.volumes.push_back(
          {.claim_template = DecodeVolumeClaimSpec(source["volumeClaimTemplate"])});
    } else if (std::optional<InlineDisk> disk = DecodeDisk(source)) {
      if (disk->id.empty()) return NoteUntold("volume", volume, pod);
      claims.disks.push_back(*std::move(disk));
    }
  }
}

}  // namespace

void DecodeClaims(Value spec, PodSpec& pod) {
  for (const Value volume : spec["volumes"].Items()) AddVolume(volume, pod);
  for (const Value each : spec["resourceClaims"].Items()) {
    each.CheckFields({"name", "resourceClaimName", "resourceClaimTemplateName"});
    PodDeviceClaim claim{each["resourceClaimName"].String(),
                         each["resourceClaimTemplateName"].String()};
    if (!claim.claim_name.empty() && !claim.template_name.empty())
      each.Fail("has both resourceClaimName and resourceClaimTemplateName; keep one");
    if (claim == PodDeviceClaim()) {
      NoteUntold("resource claim", each, pod);
    } else {
      pod.claims.devices.push_back(std::move(claim));
    }
  }
}

void NameOwnClaims(const Object& object, PodClaims& claims) {
  auto volume = claims.volumes.begin();
  for (const Value each : object.spec()["volumes"].Items()) {
    volume = std::ranges::find(volume, claims.volumes.end(), "", &PodVolume::claim_name);
    if (volume == claims.volumes.end()) break;
    if (!each["ephemeral"]["volumeClaimTemplate"].empty())
      volume->claim_name = fmt::format("{}-{}", object.Name(), each["name"].Text());
  }
  const Value status = object.status();
  for (const Value made : status["resourceClaimStatuses"].Items()) {
    for (const Value each : object.spec()["resourceClaims"].Items()) {
      const auto claim = std::ranges::find(
          claims.devices, PodDeviceClaim{"", each["resourceClaimTemplateName"].String()});
      if (each["name"].Text() == made["name"].Text() && claim != claims.devices.end() &&
          !made["resourceClaimName"].empty())
        *claim = {.claim_name = made["resourceClaimName"].String(),
                  .made_from = each["resourceClaimTemplateName"].String()};
    }
  }
  if (const Value name = status["extendedResourceClaimStatus"]["resourceClaimName"]; !name.empty())
    claims.devices.push_back({.claim_name = name.String(), .made_from = ""});
}

void AddClaimTemplates(Value spec, std::string_view set_name, PodSpec& pod) {
  const Value templates = spec["volumeClaimTemplates"];
  if (templates.empty()) return;
  std::set<std::string_view> names;
  for (const Value each : templates.Items()) names.insert(each["metadata"]["name"].Text());
  for (const Value volume : spec["template"]["spec"]["volumes"].Items()) {
    if (!names.contains(volume["name"].Text())) continue;
    PodSpec replaced;
    AddVolume(volume, replaced);
    for (const PodVolume& each : replaced.claims.volumes) std::erase(pod.claims.volumes, each);
    for (const InlineDisk& each : replaced.claims.disks) std::erase(pod.claims.disks, each);
  }
  for (const Value each : templates.Items()) {
    if (each["spec"].empty()) {
      NoteUntold("claim template", each["metadata"], pod);
      continue;
    }
    PodVolume& volume = pod.claims.volumes.emplace_back();
    volume.claim_template = DecodeVolumeClaimSpec(each);
    volume.by_ordinal = !set_name.empty();
    if (volume.by_ordinal)
      volume.claim_name = fmt::format("{}-{}", each["metadata"]["name"].Text(), set_name);
  }
  pod.claims.set_name = set_name;
  if (const Value start = spec["ordinals"]["start"]; start.present())
    pod.claims.first_ordinal = static_cast<std::int32_t>(start.IntBetween(0, INT32_MAX / 2));
}

}  // namespace placement::io
