#include "src/formats/workloads/patched_manifest.hpp"

#include <algorithm>
#include <string_view>
#include <vector>
#include "src/formats/workloads/request.hpp"

namespace placement::io {

namespace {

using Action = OverridePolicy::Action;
using Patch = OverridePolicy::Patch;
using Steps = std::span<const std::string>;

// Karmada patches the object that its API server has filled in. So a patch may rely on these fields
// although the manifest leaves them out.
bool IsFilledIn(Steps path) {
  constexpr auto kDefaulted =
      std::to_array<std::string_view>({"apiVersion",
                                       "backoffLimit",
                                       "completionMode",
                                       "completions",
                                       "concurrencyPolicy",
                                       "defaultMode",
                                       "divisor",
                                       "dnsPolicy",
                                       "enableServiceLinks",
                                       "failedJobsHistoryLimit",
                                       "failureThreshold",
                                       "imagePullPolicy",
                                       "manualSelector",
                                       "maxSurge",
                                       "maxUnavailable",
                                       "parallelism",
                                       "partition",
                                       "path",
                                       "periodSeconds",
                                       "persistentVolumeClaimRetentionPolicy",
                                       "podManagementPolicy",
                                       "podReplacementPolicy",
                                       "progressDeadlineSeconds",
                                       "protocol",
                                       "replicas",
                                       "resources",
                                       "restartPolicy",
                                       "revisionHistoryLimit",
                                       "rollingUpdate",
                                       "schedulerName",
                                       "scheme",
                                       "securityContext",
                                       "strategy",
                                       "successThreshold",
                                       "successfulJobsHistoryLimit",
                                       "suspend",
                                       "terminationGracePeriodSeconds",
                                       "terminationMessagePath",
                                       "terminationMessagePolicy",
                                       "timeoutSeconds",
                                       "type",
                                       "updateStrategy",
                                       "volumeMode",
                                       "whenDeleted",
                                       "whenScaled"});
  if (path.size() == 2 && path.front() == "metadata")
    return path.back() == "labels" || path.back() == "annotations" || path.back() == "namespace";
  return std::ranges::find(kDefaulted, path.back()) != kDefaulted.end();
}

// An image is REGISTRY/REPOSITORY:TAG or @DIGEST, of which only the repository is required.
std::string OverrideImage(std::string_view image, const Patch& patch) {
  const std::size_t slash = image.find('/');
  const std::string_view host = image.substr(0, slash);
  const bool has_host =
      slash != image.npos && (host == "localhost" || host.find_first_of(".:") != host.npos);
  std::string registry(has_host ? host : "");
  image.remove_prefix(has_host ? slash + 1 : 0);
  const std::size_t mark = std::min(image.find_first_of(":@"), image.size());
  std::string repository(image.substr(0, mark));
  std::string version(image.substr(mark));

  const std::string value =
      patch.value != nullptr && patch.action != Action::kRemove ? Value(*patch.value).String() : "";
  if (patch.image_part != OverridePolicy::ImagePart::kTag) {
    std::string& part =
        patch.image_part == OverridePolicy::ImagePart::kRegistry ? registry : repository;
    part = patch.action == Action::kAdd ? part + value : value;
  } else if (patch.action == Action::kAdd && !version.empty()) {
    version += value;
  } else {
    version = value.empty() ? "" : (value.find(':') != value.npos ? '@' : ':') + value;
  }
  return (registry.empty() ? "" : registry + '/') + repository + version;
}

// Copies a manifest with one patch applied.
class PatchingCopy {
 public:
  PatchingCopy(const Patch& patch, Steps steps, Tree& out)
      : patch_(patch), steps_(steps), out_(out) {}

  // `parent` is what the steps before `depth` lead to, and may be null. Returns whether the rest
  // exist.
  bool Copy(Value parent, std::size_t depth) {
    if (parent.present() && parent.type() < Type::kArray) return false;
    const bool is_list = parent.type() == Type::kArray;
    const Tree::Index copy = out_.Add(is_list ? Type::kArray : Type::kObject);
    const bool done = is_list ? CopyItems(parent, depth) : CopyMembers(parent, depth);
    out_.Close(copy);
    return done;
  }

 private:
  [[nodiscard]] bool Adds(std::size_t depth) const {
    return depth + 1 == steps_.size() && patch_.action == Action::kAdd &&
           patch_.image_part == OverridePolicy::ImagePart::kNone;
  }

  bool CopyItems(Value list, std::size_t depth) {
    bool done = false;
    std::size_t position = 0;
    for (const Value item : list.Items()) {
      const bool is_target = steps_[depth] == std::to_string(position++);
      if (is_target) done = Edit(item, depth, "");
      if (!is_target || Adds(depth)) item.CopyTo(out_);
    }
    const bool appends = steps_[depth] == "-" || steps_[depth] == std::to_string(position);
    return appends && Adds(depth) ? Edit(list, depth, "") : done;
  }

  bool CopyMembers(Value object, std::size_t depth) {
    const std::string& key = steps_[depth];
    for (const Value member : object.Members()) {
      if (member.key() == key) continue;
      out_.SetKey(member.key());
      member.CopyTo(out_);
    }
    const Value target = object[key.empty() ? "/" : std::string_view(key)];
    return (target.present() || Adds(depth) || IsFilledIn(steps_.first(depth + 1))) &&
           Edit(target, depth, key);
  }

  bool Edit(Value target, std::size_t depth, std::string_view key) {
    const bool is_last = depth + 1 == steps_.size();
    const bool is_image = patch_.image_part != OverridePolicy::ImagePart::kNone;
    if (is_last && !is_image && patch_.action == Action::kRemove) return true;
    if (is_last && is_image && target.type() != Type::kString) return false;
    out_.SetKey(key);
    if (!is_last) return Copy(target, depth + 1);
    if (is_image) {
      out_.Add(Type::kString, OverrideImage(target.Text(), patch_));
    } else {
      patch_.value != nullptr ? Value(*patch_.value).CopyTo(out_) : out_.Add(Type::kNull);
    }
    return true;
  }

  const Patch& patch_;
  Steps steps_;
  Tree& out_;
};

}  // namespace

bool PatchedManifest::Apply(const Patch& patch) {
  if (!patch.steps.empty()) return ApplyAt(patch, patch.steps) || patch.skips_missing;
  const Object object(root());
  if (!IsPlainWorkload(object.api_version(), object.kind()) && !object.Is("apps", "DaemonSet"))
    return true;
  std::vector<std::string> steps = {"spec", "template", "spec", "containers", "0", "image"};
  if (object.kind() == "Pod") steps.erase(steps.begin(), steps.begin() + 2);
  for (int next = 1; ApplyAt(patch, steps); ++next) steps[steps.size() - 2] = std::to_string(next);
  return true;
}

bool PatchedManifest::ApplyAt(const Patch& patch, Steps steps) {
  Tree& next = copies_[current_ == copies_.data() ? 1 : 0];
  next.Clear();
  if (!PatchingCopy(patch, steps, next).Copy(root(), 0)) return false;
  current_ = &next;
  return true;
}

}  // namespace placement::io
