#pragma once

#include <memory>
#include <vector>

#include "placement/model/overrides.hpp"
#include "src/formats/kinds/override_policy.hpp"
#include "src/formats/workloads/interpreter.hpp"
#include "src/formats/workloads/request.hpp"

namespace placement::io {

// The override policies of one input, and all that is needed to read a patched manifest again.
struct OverrideBook {
  std::vector<OverridePolicy> policies;
  Interpreter interpreter;
  PriorityClasses priority_classes;
};

// Null if no policy can select the manifest. REQUIRES: `draft` has been expanded, and has its text.
[[nodiscard]] std::shared_ptr<const Overrides> OverridesOf(std::shared_ptr<const OverrideBook> book,
                                                           const DraftRequest& draft);

}  // namespace placement::io
