#include "src/formats/kinds/priority_classes.hpp"

#include <algorithm>
#include <tuple>

namespace placement::io {

void Override(const std::vector<PriorityClass>& added, PriorityClasses& classes) {
  for (const PriorityClass& each : added) {
    classes.values[each.name] = each.value;
    classes.never_preempting.erase(each.name);
  }
  const PriorityClass* fallback = nullptr;
  for (const PriorityClass& each : added) {
    std::int32_t& value = classes.values[each.name];
    value = std::max(value, each.value);
    if (!each.may_preempt) classes.never_preempting.insert(each.name);
    if (each.global_default &&
        (fallback == nullptr ||
         std::tie(each.value, each.name) < std::tie(fallback->value, fallback->name))) {
      fallback = &each;
    }
  }
  if (fallback != nullptr) classes.global_default = fallback->name;
}

std::optional<std::int32_t> FindPriority(const PriorityClasses& classes, std::string_view name) {
  if (const auto found = classes.values.find(name); found != classes.values.end()) {
    return found->second;
  }
  // Every cluster has these two.
  if (name == "system-cluster-critical") return 2'000'000'000;
  if (name == "system-node-critical") return 2'000'001'000;
  return std::nullopt;
}

}  // namespace placement::io
