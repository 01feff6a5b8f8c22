#include "src/formats/kinds/override_policy.hpp"

#include <nlohmann/json.hpp>
#include <utility>

#include <algorithm>
#include "src/core/model/checks.hpp"
#include "src/formats/kinds/placement.hpp"
#include "src/formats/text/object.hpp"

namespace placement::io {
namespace {

OverridePolicy::Patch DecodePatch(Value action, std::string path, Value value) {
  using enum OverridePolicy::Action;
  OverridePolicy::Patch patch{.action = action.OneOf<OverridePolicy::Action>(
                                  {{"add", kAdd}, {"remove", kRemove}, {"replace", kReplace}}),
                              .path = std::move(path)};
  try {
    patch.steps = StepsOf(patch.path);
  } catch (const nlohmann::json::exception&) {
    action.Fail("its path must be a JSON pointer, in which ~ is written ~0");
  }
  if (value.present()) {
    auto tree = std::make_shared<Tree>();
    value.CopyTo(*tree);
    patch.value = std::move(tree);
  }
  return patch;
}

std::string DecodePointer(Value value) {
  constexpr std::size_t kLongestPath = 1024;
  const std::string_view path = value.Required().Text();
  if (!path.starts_with('/') || path.size() > kLongestPath)
    value.Fail("must be a JSON pointer of at most 1,024 bytes, such as /spec/replicas");
  return std::string(path);
}

OverridePolicy::Patch DecodeImagePatch(Value overrider) {
  using enum OverridePolicy::ImagePart;
  overrider.CheckFields({"predicate", "component", "operator", "value"});
  const Value predicate = overrider["predicate"];
  std::ignore = overrider["value"].Text();
  OverridePolicy::Patch patch =
      DecodePatch(overrider["operator"],
                  predicate.present() ? DecodePointer(predicate["path"]) : "", overrider["value"]);
  patch.image_part = overrider["component"].OneOf<OverridePolicy::ImagePart>(
      {{"Registry", kRegistry}, {"Repository", kRepository}, {"Tag", kTag}});
  return patch;
}

void AddMetadataPatches(Value overriders, const char* field, OverridePolicy::Rule& rule) {
  for (const Value overrider : overriders.Items()) {
    overrider.CheckFields({"operator", "value"});
    for (const Value entry : overrider["value"].Members()) {
      const auto path =
          nlohmann::json::json_pointer("/metadata") / field / std::string(entry.key());
      rule.patches.push_back(DecodePatch(overrider["operator"], path.to_string(), entry));
      rule.patches.back().skips_missing = true;
    }
  }
}

// `value` is an entry of overrideRules or, in the older form, the policy's spec.
void AddOverrideRule(Value value, OverridePolicy& policy) {
  OverridePolicy::Rule rule{.target = DecodeClusterAffinity(value["targetCluster"].Strict())};
  value["targetCluster"].Check(Validate(Placement{.cluster_affinity = rule.target}));
  const Value overriders = value["overriders"].Strict();
  overriders.CheckFields({"plaintext", "imageOverrider", "commandOverrider", "argsOverrider",
                          "labelsOverrider", "annotationsOverrider", "fieldOverrider"});
  rule.patches = overriders["imageOverrider"].List(DecodeImagePatch);
  AddMetadataPatches(overriders["labelsOverrider"], "labels", rule);
  AddMetadataPatches(overriders["annotationsOverrider"], "annotations", rule);
  for (const Value each : overriders["plaintext"].Items()) {
    each.CheckFields({"path", "operator", "value"});
    rule.patches.push_back(
        DecodePatch(each["operator"], DecodePointer(each["path"]), each["value"]));
  }
  value.Check(checks::AtMost("overriders", rule.patches, checks::kMaxEntries));
  if (!rule.patches.empty()) policy.rules.push_back(std::move(rule));
}

}  // namespace

std::string OverridePolicy::Title() const {
  return namespace_name.empty() ? "ClusterOverridePolicy " + name
                                : "OverridePolicy " + namespace_name + "/" + name;
}

std::vector<std::string> StepsOf(std::string_view pointer) {
  std::vector<std::string> steps;
  for (nlohmann::json::json_pointer rest{std::string(pointer)}; !rest.empty(); rest.pop_back())
    steps.push_back(rest.back());
  std::ranges::reverse(steps);
  return steps;
}

bool IsOverridePolicy(const Object& object) {
  return object.Is("policy.karmada.io", "OverridePolicy") ||
         object.Is("policy.karmada.io", "ClusterOverridePolicy");
}

OverridePolicy DecodeOverridePolicy(const Object& object) {
  const Value spec = object.spec();
  spec.Strict().CheckFields({"resourceSelectors", "overrideRules", "targetCluster", "overriders"});
  OverridePolicy policy{
      .namespace_name = object.kind() == "OverridePolicy" ? object.Namespace() : "",
      .name = object.Name(),
      .resource_selectors = spec["resourceSelectors"].List(DecodeResourceSelector),
      .revision = HashOf(spec)};
  if (object.metadata()["deletionTimestamp"].present()) return {policy.namespace_name, policy.name};
  spec.Check(checks::AtMost("resourceSelectors", policy.resource_selectors, checks::kMaxEntries));
  if (spec["overrideRules"].empty()) AddOverrideRule(spec, policy);
  for (const Value rule : spec["overrideRules"].Items()) {
    rule.Strict().CheckFields({"targetCluster", "overriders"});
    AddOverrideRule(rule, policy);
  }
  spec.Check(checks::AtMost("overrideRules", policy.rules, checks::kMaxEntries));
  return policy;
}

}  // namespace placement::io
