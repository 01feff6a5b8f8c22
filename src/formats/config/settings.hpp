#pragma once

#include <any>
#include <map>
#include <string>
#include <string_view>

#include "placement/io.hpp"
#include "placement/plugin_args.hpp"
#include "src/formats/text/object.hpp"

namespace placement::io {

// The configuration so far. Each of the functions below applies one object to it. They check what
// the structs cannot express, and leave the values to Engine::Create.
struct Settings {
  const Registry& registry;
  const ExtenderFactory& make_extender;
  Configuration result;
  std::string place;                         // Of the object that is being applied.
  std::map<std::string, std::string> given;  // What has been set, and the place that did.

  // Refuses a second setting of one thing, whose outcome would depend on the order.
  void Claim(std::string what, Value where);

  // The arguments of a plugin, which start at their defaults.
  template <typename Args>
  Args& ArgsOf(std::string_view plugin) {
    std::any& args = result.profile.args[std::string(plugin)];
    if (args.type() != typeid(Args)) args = Args{};
    return std::any_cast<Args&>(args);
  }
};

inline constexpr std::string_view kArchitecturePlugin = "NodeAffinityScoring";

void ApplySchedulerConfiguration(const Object& object, Settings& settings);
void ApplyEngineConfiguration(const Object& object, Settings& settings);
void ApplyClusterPodPlacementConfig(const Object& object, Settings& settings);
// REQUIRES: any ClusterPodPlacementConfig has been applied.
void ApplyPodPlacementConfig(const Object& object, Settings& settings);

// One entry of an EngineConfiguration's `clusterScorers`, or of its `plugins`.
void ApplyClusterScorer(Value entry, Settings& settings);
void ApplyPlugin(Value entry, Settings& settings);
// A scheduler configuration's `extenders`.
void ApplyExtenders(Value list, Settings& settings);
// One entry of a scheduler profile's pluginConfig.
void ApplyNodePluginArgs(std::string_view plugin, Value args, Settings& settings);

// As in kube-scheduler, an absent weight or one of 0 is 1.
[[nodiscard]] std::int32_t DecodeWeight(Value weight);
[[nodiscard]] ResourceWeight DecodeResourceWeight(Value value);

}  // namespace placement::io
