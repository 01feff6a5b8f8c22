#include "src/formats/kinds/mistyped.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "src/formats/text/wording.hpp"

namespace placement::io {
namespace {

struct KnownType {
  std::string_view group;
  std::string_view version;
  std::string_view kind;
};

// Those that are read and are not in the KindTable. No other kind of these groups is near one of
// these.
constexpr std::array<KnownType, 12> kOtherTypes = {{
    {"apps", "v1", "Deployment"},
    {"apps", "v1", "ReplicaSet"},
    {"apps", "v1", "StatefulSet"},
    {"batch", "v1", "Job"},

    {"cluster.karmada.io", "v1alpha1", "Cluster"},
    {"policy.karmada.io", "v1alpha1", "PropagationPolicy"},
    {"policy.karmada.io", "v1alpha1", "ClusterPropagationPolicy"},
    {"work.karmada.io", "v1alpha2", "ResourceBinding"},
    {"work.karmada.io", "v1alpha2", "ClusterResourceBinding"},
    {kOwnGroup, "v1", "NodeGroup"},
    {kOwnGroup, "v1", "MachineType"},
    {kOwnGroup, "v1", "ClusterScaling"},
}};

// Custom resources, which may have any kind, always have a dot in their group.
bool MayMean(std::string_view group, std::string_view known) {
  return group.find('.') == std::string_view::npos ||
         (group.ends_with("karmada.io") && known.ends_with("karmada.io")) ||
         !Nearest(group, {&known, 1}).empty();
}

void CheckNoStandIn(const Object& object) {
  const Value root = object.root();
  if (object.Is("", "Status")) {
    root.Fail(fmt::format("is the API server's error, in place of objects: {}",
                          Quote(root["message"].Text())));
  }
  if (object.Is(kOwnGroup, "PriceTable"))
    root.Fail("a PriceTable is configuration, not part of a fleet; give it with --config");
  if (object.group() == "kustomize.config.k8s.io") {
    root.Fail(
        "this is a kustomize file, whose patches are not applied here; pipe in the output of "
        "kubectl kustomize");
  }
}

}  // namespace

void CheckNotMistyped(const Object& object, const KindTable& table) {
  CheckNoStandIn(object);
  std::vector<KnownType> types(kOtherTypes.begin(), kOtherTypes.end());
  for (const KindDefinition& each : table.all()) {
    const std::string_view version = each.api_version;
    types.push_back({GroupOf(version), version.substr(version.find('/') + 1), each.kind.name});
  }
  const auto known = std::ranges::find(types, object.kind(), &KnownType::kind);
  if (known != types.end()) {
    if (object.group() == known->group || !MayMean(object.group(), known->group)) return;
    object.root()["apiVersion"].Fail(fmt::format("{} has no such kind; use {}{}{}",
                                                 Quote(object.api_version()), known->group,
                                                 known->group.empty() ? "" : "/", known->version));
  }
  std::vector<std::string_view> kinds;
  for (const KnownType& each : types) {
    if (each.group == object.group()) kinds.push_back(each.kind);
  }
  if (Nearest(object.kind(), kinds).empty()) return;
  object.root()["kind"].Fail(
      fmt::format("{} is not a kind; {}", Quote(object.kind()), Advise(object.kind(), kinds)));
}

}  // namespace placement::io
