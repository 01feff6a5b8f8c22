#pragma once

#include <string>
#include <vector>

#include "placement/plugin/symbol.hpp"
#include "placement/plugin_args.hpp"

namespace placement {

inline Status CheckWeight(std::string field, std::int32_t weight) {
  if (weight >= 1 && weight <= 100) return {};
  return Status::Invalid(std::move(field),
                         std::to_string(weight) + " is out of range; write 1 to 100");
}

inline Status CheckResourceWeights(const std::vector<ResourceWeight>& resources) {
  constexpr std::size_t kMostResources = 100;
  if (resources.size() > kMostResources)
    return Status::Invalid("resources", "has more than 100 entries");
  for (std::size_t i = 0; i < resources.size(); ++i) {
    Status status = CheckWeight("resources[" + std::to_string(i) + "].weight", resources[i].weight);
    if (!status.ok()) return status;
  }
  return {};
}

inline std::vector<ResourceWeight> OrCpuAndMemory(const std::vector<ResourceWeight>& resources) {
  if (!resources.empty()) return resources;
  return {{std::string(kCpu)}, {std::string(kMemory)}};
}

// Saves the look-up for the two that nearly every request names.
inline Symbol InternResource(const Interner& interner, std::string_view name) {
  if (name == kCpu) return interner.cpu();
  return name == kMemory ? interner.memory() : interner.Intern(name);
}

}  // namespace placement
