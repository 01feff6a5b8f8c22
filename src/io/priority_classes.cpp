#include "src/io/priority_classes.hpp"

#include <algorithm>
#include <tuple>

namespace placement::io {

void Override(const std::vector<PriorityClass>& added, PriorityClasses& classes) {
  for (const PriorityClass& each : added) classes.values[each.name] = each.value;
  const PriorityClass* fallback = nullptr;
  for (const PriorityClass& each : added) {
    std::int32_t& value = classes.values[each.name];
    value = std::max(value, each.value);
    if (each.global_default &&
        (fallback == nullptr ||
         std::tie(each.value, each.name) < std::tie(fallback->value, fallback->name))) {
      fallback = &each;
    }
  }
  if (fallback != nullptr) classes.global_default = fallback->name;
}

}  // namespace placement::io
