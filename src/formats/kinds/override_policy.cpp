#include "src/formats/kinds/override_policy.hpp"

#include <nlohmann/json.hpp>
#include <utility>

#include "src/core/model/checks.hpp"
#include "src/formats/kinds/placement.hpp"

namespace placement::io {
namespace {

OverridePolicy::Patch DecodePatch(Value action, std::string path, Value value) {
  using enum OverridePolicy::Action;
  OverridePolicy::Patch patch{.action = action.OneOf<OverridePolicy::Action>(
                                  {{"add", kAdd}, {"remove", kRemove}, {"replace", kReplace}}),
                              .path = std::move(path)};
  if (value.present()) {
    auto tree = std::make_shared<Tree>();
    value.CopyTo(*tree);
    patch.value = std::move(tree);
  }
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
  constexpr std::size_t kLongestPath = 1024;
  OverridePolicy::Rule rule{.target = DecodeClusterAffinity(value["targetCluster"].Strict())};
  value["targetCluster"].Check(Validate(Placement{.cluster_affinity = rule.target}));
  const Value overriders = value["overriders"].Strict();
  overriders.CheckFields({"plaintext", "imageOverrider", "commandOverrider", "argsOverrider",
                          "labelsOverrider", "annotationsOverrider", "fieldOverrider"});
  AddMetadataPatches(overriders["labelsOverrider"], "labels", rule);
  AddMetadataPatches(overriders["annotationsOverrider"], "annotations", rule);
  for (const Value each : overriders["plaintext"].Items()) {
    each.CheckFields({"path", "operator", "value"});
    const std::string path = each["path"].Required().String();
    if (!path.starts_with('/') || path.size() > kLongestPath)
      each["path"].Fail("must be a JSON pointer of at most 1,024 bytes, such as /spec/replicas");
    rule.patches.push_back(DecodePatch(each["operator"], path, each["value"]));
  }
  value.Check(checks::AtMost("overriders", rule.patches, checks::kMaxEntries));
  if (!rule.patches.empty()) policy.rules.push_back(std::move(rule));
}

}  // namespace

std::string OverridePolicy::Title() const {
  return namespace_name.empty() ? "ClusterOverridePolicy " + name
                                : "OverridePolicy " + namespace_name + "/" + name;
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
      .resource_selectors = spec["resourceSelectors"].List(DecodeResourceSelector)};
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
