#include <fmt/format.h>

#include <optional>

#include "src/formats/config/settings.hpp"
#include "src/formats/kinds/values.hpp"
#include "src/formats/text/wording.hpp"

namespace placement::io {
namespace {

using Args = NodeAffinityScoringArgs;

constexpr const char* kClusterConfig = "ClusterPodPlacementConfig";

Args::Platform DecodePlatform(Value platform) {
  platform.CheckFields({"architecture", "weight"});
  return {.architecture = platform["architecture"].Required().String(),
          .weight = platform["weight"].Required().Int32()};
}

std::optional<Args::Scoring> DecodeScoring(Value plugins) {
  plugins.CheckSpelling({"nodeAffinityScoring"});
  const Value scoring = plugins["nodeAffinityScoring"].Strict();
  if (!scoring.present()) return std::nullopt;
  scoring.CheckFields({"enabled", "platforms"});
  return Args::Scoring{.enabled = scoring["enabled"].Required().Bool(),
                       .platforms = scoring["platforms"].Required().List(DecodePlatform)};
}

}  // namespace

void ApplyClusterPodPlacementConfig(const Object& object, Settings& settings) {
  if (object.Name() != "cluster") {
    object.metadata()["name"].Fail(
        fmt::format("must be \"cluster\", not {}", Quote(object.Name())));
  }
  settings.Claim(kClusterConfig, object.root());
  const Value spec = object.spec();
  spec.CheckSpelling({"namespaceSelector", "fallbackArchitecture", "plugins"});
  auto& args = settings.ArgsOf<Args>(kArchitecturePlugin);
  args.namespace_selector = DecodeSelector(spec["namespaceSelector"].Strict());
  args.fallback_architecture = spec["fallbackArchitecture"].Text();
  args.scoring = DecodeScoring(spec["plugins"]);
}

void ApplyPodPlacementConfig(const Object& object, Settings& settings) {
  if (!settings.given.contains(kClusterConfig)) {
    object.root().Fail("needs a ClusterPodPlacementConfig named \"cluster\"; add one");
  }
  settings.Claim(fmt::format("PodPlacementConfig {}/{}", object.Namespace(), object.Name()),
                 object.root());
  const Value spec = object.spec();
  spec.CheckSpelling({"labelSelector", "priority", "plugins"});
  settings.ArgsOf<Args>(kArchitecturePlugin)
      .namespaced.push_back({.namespace_name = object.Namespace(),
                             .name = object.Name(),
                             .label_selector = DecodeSelector(spec["labelSelector"].Strict()),
                             .priority = spec["priority"].Int32(),
                             .scoring = DecodeScoring(spec["plugins"].Required())});
}

}  // namespace placement::io
