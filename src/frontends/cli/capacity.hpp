#pragma once

#include <chrono>
#include <string>

#include "src/frontends/cli/workspace.hpp"

namespace placement::cli {

struct CapacityArguments {
  SourceOptions source;
  std::string output = "table";
  bool together = false;
  std::chrono::milliseconds timeout{0};  // Zero for none.
};

// Runs `placement capacity` and returns its exit status.
int AskCapacity(const CapacityArguments& arguments);

}  // namespace placement::cli
