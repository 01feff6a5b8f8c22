#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "placement/simulated_provider.hpp"
#include "src/formats/text/object.hpp"
#include "src/formats/text/yaml_parser.hpp"

// What a cluster can grow by, and at what price.
namespace placement::io {

inline constexpr std::int64_t kDefaultPodSlots = 110;  // The kubelet's.

// Decodes the YAML that the member `key` of `holder` has as its text. Errors name `place`. If there
// is no such text, the result is the default of its type.
template <typename Decode>
auto DecodeYamlIn(Value holder, std::string_view key, const std::string& place,
                  const Decode& decode) {
  const std::string_view text = holder[key].Text();
  if (text.empty()) return decltype(decode(holder))();
  try {
    Tree tree;
    ParseYaml(text, tree);
    return decode(Value(tree));
  } catch (const InputError& error) {
    throw InputError(error.status().In(place));
  }
}

// Annotations hold text, so ours hold YAML.
template <typename Decode>
auto DecodeAnnotation(Value annotations, std::string_view key, const Decode& decode) {
  return DecodeYamlIn(annotations, key, "annotation " + std::string(key), decode);
}

[[nodiscard]] std::int32_t DecodeGroupSize(Value size, std::int32_t fallback = 0);
[[nodiscard]] PriceTable DecodePriceTable(const Object& object);
[[nodiscard]] SimulatedGroup DecodeNodeGroup(const Object& object);
[[nodiscard]] SimulatedMachineType DecodeMachineType(const Object& object);
// Sets the limits, GPU names and pod rates of `cloud`.
void DecodeClusterScaling(const Object& object, SimulatedCloud& cloud);

// A MachineDeployment, MachineSet or MachinePool.
[[nodiscard]] bool IsClusterApiGroup(const Object& object);
// The MachineDeployment that a MachineSet belongs to, or empty.
[[nodiscard]] std::string_view DeploymentOf(const Object& object);
// Absent if the autoscaler would not take the object for a group.
[[nodiscard]] std::optional<SimulatedGroup> DecodeClusterApiGroup(const Object& object);

}  // namespace placement::io
