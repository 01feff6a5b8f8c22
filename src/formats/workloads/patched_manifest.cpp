#include "src/formats/workloads/patched_manifest.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <string_view>

namespace placement::io {
namespace {

using Json = nlohmann::json;

Json JsonOf(Value value) {
  switch (value.type()) {
    case Type::kNull:
      return nullptr;
    case Type::kFalse:
    case Type::kTrue:
      return value.Bool();
    case Type::kArray:
      return value.List(JsonOf);
    case Type::kObject: {
      Json object = Json::object();
      for (const Value member : value.Members()) object[std::string(member.key())] = JsonOf(member);
      return object;
    }
    default:
      break;
  }
  // Any other number stays text, so that the label `version: 1.10` keeps its zero.
  const std::string_view text = value.Text();
  std::int64_t whole = 0;
  std::from_chars(text.data(), text.data() + text.size(), whole);
  return value.type() == Type::kNumber && std::to_string(whole) == text ? Json(whole) : Json(text);
}

// Karmada patches the object that its API server has filled in. So a patch may rely on these fields
// although the manifest leaves them out.
bool IsFilledIn(const Json::json_pointer& path) {
  constexpr auto kDefaulted = std::to_array<std::string_view>({"backoffLimit",
                                                               "completionMode",
                                                               "completions",
                                                               "concurrencyPolicy",
                                                               "dnsPolicy",
                                                               "failedJobsHistoryLimit",
                                                               "failureThreshold",
                                                               "imagePullPolicy",
                                                               "maxSurge",
                                                               "maxUnavailable",
                                                               "parallelism",
                                                               "partition",
                                                               "periodSeconds",
                                                               "podManagementPolicy",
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
                                                               "updateStrategy"});
  if (path.parent_pointer().to_string() == "/metadata")
    return path.back() == "labels" || path.back() == "annotations" || path.back() == "namespace";
  return std::ranges::find(kDefaulted, path.back()) != kDefaulted.end();
}

// Whether `path` exists, after adding what the API server would have.
bool Reach(Json& root, const Json::json_pointer& path) {
  if (root.contains(path) && !root.at(path).is_null()) return true;
  const Json::json_pointer parent = path.parent_pointer();
  if (path.empty() || !IsFilledIn(path) || !Reach(root, parent) || !root.at(parent).is_object())
    return false;
  root.at(parent)[path.back()] = Json::object();
  return true;
}

}  // namespace

PatchedManifest::PatchedManifest(Value manifest) : json_(JsonOf(manifest)) {}

bool PatchedManifest::Apply(const OverridePolicy::Patch& patch) try {
  using enum OverridePolicy::Action;
  const Json::json_pointer path(patch.path);
  const Json::json_pointer needed = patch.action == kAdd ? path.parent_pointer() : path;
  if (!Reach(json_, needed) || !json_.at(path.parent_pointer()).is_structured())
    return patch.skips_missing;
  const Json operation = {{"op", patch.action == kAdd      ? "add"
                                 : patch.action == kRemove ? "remove"
                                                           : "replace"},
                          {"path", patch.path},
                          {"value", patch.value != nullptr ? JsonOf(Value(*patch.value)) : Json()}};
  json_.patch_inplace(Json::array({operation}));
  return true;
} catch (const Json::exception&) {
  return false;
}

Labels PatchedManifest::labels() const {
  const Json::json_pointer path("/metadata/labels");
  Labels labels;
  if (!json_.contains(path)) return labels;
  for (const auto& [key, value] : json_.at(path).items())
    labels.emplace(key, value.is_string() ? value.get<std::string>() : value.dump());
  return labels;
}

std::string PatchedManifest::ToJson() const {
  return json_.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace placement::io
