#pragma once

#include <optional>
#include <string_view>
#include <vector>
#include "placement/document.hpp"

namespace placement::io::lua {

struct Call {
  std::string_view source;  // Lua 5.1, as text.
  const char* function = nullptr;
  Value object;
  std::optional<int> number;  // The second argument.
};

struct Reply {
  Tree results;                 // A list of the function's first two results.
  std::vector<Tree> templates;  // What it gave to kube.accuratePodRequirements, in order.
};

// Runs the script in a fresh state that has no files, network or clock, and calls its function.
// Throws InputError if the script fails, or runs out of steps or memory.
[[nodiscard]] Reply RunScript(const Call& call);

}  // namespace placement::io::lua
