#include "common/catalog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace placement {
namespace {

// Writes values so that no two sequences of them give the same bytes.
class KeyWriter {
 public:
  KeyWriter() { key_.reserve(160); }

  void Add(const auto&... values) { (Write(values), ...); }
  std::string Finish() && { return std::move(key_); }

 private:
  template <typename T>
    requires std::has_unique_object_representations_v<T>
  void Write(const T& value) {
    key_.append(reinterpret_cast<const char*>(&value), sizeof(value));
  }
  void Write(const std::string& text) {
    Write(static_cast<std::uint32_t>(text.size()));
    key_ += text;
  }
  template <typename T>
  void Write(const std::optional<T>& maybe) {
    Write(maybe.has_value());
    if (maybe) Write(*maybe);
  }
  template <typename T>
  void Write(const std::vector<T>& all) {
    Write(static_cast<std::uint32_t>(all.size()));
    for (const T& each : all) Write(each);
  }
  template <typename T>
  void Write(const std::map<std::string, T, std::less<>>& all) {
    Write(static_cast<std::uint32_t>(all.size()));
    for (const auto& [name, value] : all) Add(name, value);
  }
  void Write(const Requirement& it) { Add(it.key, it.op, it.values); }
  void Write(const LabelSelector& it) { Add(it.match_labels, it.match_expressions); }
  void Write(const VolumeClaimSpec& it) {
    Add(it.storage_class, it.size, it.access_modes, it.is_block, it.attributes_class, it.selector,
        it.volume_name);
  }
  void Write(const PodVolume& it) { Add(it.claim_name, it.claim_template, it.by_ordinal); }
  void Write(const InlineDisk& it) { Add(it.driver, it.id, it.sharing, it.read_only); }
  void Write(const PodDeviceClaim& it) { Add(it.claim_name, it.template_name); }
  void Write(const ExtendedClaim& it) { Add(it.resource, it.device_class, it.count); }

  std::string key_;
};

void AddCheck(Unchecked check, std::vector<Unchecked>& unchecked) {
  if (std::ranges::count(unchecked, check.message, &Unchecked::message) == 0)
    unchecked.push_back(std::move(check));
}

}  // namespace

void NoteUnknownKind(std::string_view kind, std::string_view name,
                     std::vector<Unchecked>& unchecked) {
  std::string resource = fmt::format("{}{}", kind, kind.ends_with('s') ? "es" : "s");
  for (char& letter : resource) letter = static_cast<char>(std::tolower(letter));
  const bool is_namespaced = kind.find("Claim") != std::string_view::npos;
  AddCheck(
      {.what = std::string(kind),
       .message = fmt::format(
           R"(the pod needs the {}; add the output of "kubectl get {}{} -o json" from this cluster to the fleet)",
           name.empty() ? fmt::format("default {}", kind) : fmt::format("{} {:?}", kind, name),
           resource, is_namespaced ? " -A" : "")},
      unchecked);
}

void Findings::Refuse(std::string_view kind, std::string_view name, std::string detail) {
  if (refusal.cause.empty()) refusal = {fmt::format("{} {}", kind, name), std::move(detail)};
}

const StorageClass* Catalog::DefaultStorageClass() const {
  return FindNewest<StorageClass>(std::mem_fn(&StorageClass::is_default));
}

void Catalog::NoteMissing(const ObjectKind& kind, std::string_view name, Findings& findings) const {
  if (std::ranges::count(claims_->on_their_way, KeyOf(kind.name, name)) > 0) {
    AddCheck({.what = std::string(kind.name),
              .message = fmt::format("the {} {:?} is propagated too, and may be new here; give its "
                                     "manifest beside the workload's",
                                     kind.name, name)},
             findings.unchecked);
  } else if (cluster_.Knows(kind)) {
    findings.Refuse(kind.name, name, "the cluster has none of that name");
  } else {
    NoteUnknownKind(kind.name, name, findings.unchecked);
  }
}

std::string KeyOf(const PodClaims& claims) {
  KeyWriter key;
  key.Add(claims.volumes, claims.disks, claims.devices, claims.set_name, claims.first_ordinal,
          claims.extended, reinterpret_cast<std::uintptr_t>(claims.propagated.get()),
          claims.on_their_way, claims.replicas_with_claims, claims.new_shared,
          claims.device_counts);
  return std::move(key).Finish();
}

}  // namespace placement
