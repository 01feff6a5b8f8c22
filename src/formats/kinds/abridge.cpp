#include "src/formats/kinds/abridge.hpp"

#include <algorithm>
#include <array>
#include "src/formats/kinds/encode/writer.hpp"
#include "src/formats/kinds/override_policy.hpp"

namespace placement::io {

namespace {

// All that is below these keys is kept.
constexpr auto kKeptWhole = std::to_array<std::string_view>(
    {"affinity", "gpu", "imageOverrider", "labels", "labelsOverrider", "nodeSelector", "os",
     "overhead", "ports", "resource", "resourceSelectors", "resources", "resourcesPerNode",
     "securityContext", "selector", "strategy", "targetCluster", "tolerations",
     "topologySpreadConstraints"});
// The text of these keys is kept.
constexpr auto kKeptText = std::to_array<std::string_view>({"accessModes",
                                                            "apiVersion",
                                                            "claimName",
                                                            "concurrencyPolicy",
                                                            "coreLimit",
                                                            "coreRequest",
                                                            "diskName",
                                                            "groupName",
                                                            "host",
                                                            "image",
                                                            "iqn",
                                                            "kind",
                                                            "memory",
                                                            "memoryOverhead",
                                                            "memoryOverheadFactor",
                                                            "name",
                                                            "namespace",
                                                            "nodeName",
                                                            "pdName",
                                                            "pool",
                                                            "preemptionPolicy",
                                                            "priorityClassName",
                                                            "resourceClaimName",
                                                            "resourceClaimTemplateName",
                                                            "restartPolicy",
                                                            "runtimeClassName",
                                                            "schedulerName",
                                                            "size",
                                                            "status",
                                                            "storageClass",
                                                            "storageClassName",
                                                            "submissionMode",
                                                            "taskmanager.numberOfTaskSlots",
                                                            "type",
                                                            "volumeAttributesClassName",
                                                            "volumeID",
                                                            "volumeMode",
                                                            "volumeName",
                                                            "volumePath"});
// Nothing below these keys is kept.
constexpr auto kLeftOut = std::to_array<std::string_view>(
    {"annotationsOverrider", "args", "argsOverrider", "command", "commandOverrider", "env",
     "envFrom", "fieldOverrider", "gmsaCredentialSpec", "httpHeaders", "imagePullSecrets",
     "managedFields", "ownerReferences"});

bool IsAmong(std::span<const std::string_view> keys, std::string_view key) {
  return std::ranges::find(keys, key) != keys.end();
}

// How much is kept of what lies at one place.
enum class Kept : std::uint8_t { kNothing, kStructure, kAnnotations, kText, kAll };

Kept KeptBelow(Kept above, std::string_view key, const KindTable& kinds) {
  if (above == Kept::kAnnotations) {
    const bool matters = kinds.Exports(key) || key.ends_with("/exclusive-topology") ||
                         key == "volume.beta.kubernetes.io/storage-class" ||
                         key.starts_with("container.apparmor.security.beta.kubernetes.io/");
    return matters ? Kept::kText : Kept::kNothing;
  }
  if (above == Kept::kAll && key != "gmsaCredentialSpec") return above;
  if (above == Kept::kNothing || IsAmong(kLeftOut, key)) return Kept::kNothing;
  if (IsAmong(kKeptWhole, key)) return Kept::kAll;
  if (key == "annotations") return Kept::kAnnotations;
  return IsAmong(kKeptText, key) ? Kept::kText : Kept::kStructure;
}

Kept KeptAt(std::span<const std::string> steps, const KindTable& kinds) {
  Kept kept = Kept::kStructure;
  for (const std::string& step : steps) kept = KeptBelow(kept, step, kinds);
  return kept;
}

bool Survives(Value value, Kept kept) {
  return kept != Kept::kNothing && (value.type() != Type::kString || kept >= Kept::kText);
}

class Abridger {
 public:
  explicit Abridger(const KindTable& kinds) : kinds_(kinds) {}

  std::string Run(const Object& object, const Labels& added) && {
    out_.Object([&] {
      out_.Key("apiVersion").Write(object.api_version());
      out_.Key("kind").Write(object.kind());
      out_.Key("metadata").Object([&] {
        for (const std::string_view key : {"namespace", "name", "deletionTimestamp"})
          out_.Optional(key, object.metadata()[key].Text());
        if (const Value labels = object.metadata()["labels"]; !labels.empty())
          WriteMember(labels, Kept::kStructure);
        out_.Key("annotations").Object([&] {
          for (const auto& [key, value] : added) out_.Key(key).Write(value);
          for (const Value each : object.metadata()["annotations"].Members()) {
            if (!added.contains(each.key())) WriteMember(each, Kept::kAnnotations);
          }
        });
      });
      for (const Value member : object.root().Members()) {
        if (member.key() != "apiVersion" && member.key() != "kind" && member.key() != "metadata")
          WriteMember(member, Kept::kStructure);
      }
    });
    return std::move(out_).Finish();
  }

 private:
  void WriteMember(Value member, Kept above) {
    const Kept kept = KeptBelow(above, member.key(), kinds_);
    if (!Survives(member, kept)) return;
    out_.Key(member.key());
    if (member.key() != "overriders") return WriteValue(member, kept);
    out_.Object([&] {
      for (const Value each : member.Members())
        each.key() == "plaintext" ? WritePatches(each) : WriteMember(each, kept);
    });
  }

  // A patch's value is kept as it would be at the patch's path.
  void WritePatches(Value patches) {
    out_.Key("plaintext").Array([&] {
      for (const Value patch : patches.Items()) {
        const Kept kept = KeptAt(StepsOf(patch["path"].Text()), kinds_);
        if (!Survives(patch["value"], kept)) continue;
        out_.Object([&] {
          out_.Key("path").Write(patch["path"].Text());
          out_.Key("operator").Write(patch["operator"].Text());
          out_.Key("value");
          WriteValue(patch["value"], kept);
        });
      }
    });
  }

  void WriteValue(Value value, Kept kept) {
    switch (value.type()) {
      case Type::kObject:
        return out_.Object([&] {
          for (const Value member : value.Members()) WriteMember(member, kept);
        });
      case Type::kArray:
        return out_.Array([&] {
          for (const Value item : value.Items()) WriteValue(item, kept);
        });
      case Type::kString:
        return out_.Write(Survives(value, kept) ? value.Text() : "");
      case Type::kNumber:
        return out_.Raw(value.Text());
      default:
        return out_.Raw(!value.present() ? "null" : value.Bool() ? "true" : "false");
    }
  }

  const KindTable& kinds_;
  Writer out_;
};

}  // namespace

std::string Abridge(const Object& object, const Labels& added, const KindTable& kinds) {
  return Abridger(kinds).Run(object, added);
}

bool SurvivesAbridging(std::span<const std::string> steps) {
  constexpr auto kInEveryVersion = std::to_array<std::string_view>(
      {"affinity", "nodeSelector", "resources", "tolerations", "topologySpreadConstraints"});
  return std::ranges::any_of(
      steps, [&](const std::string& step) { return IsAmong(kInEveryVersion, step); });
}

}  // namespace placement::io
