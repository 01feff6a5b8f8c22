#pragma once

#include <chrono>
#include <string>

#include "src/frontends/cli/workspace.hpp"
#include "src/frontends/session/session.hpp"

namespace placement::cli {

struct RightsizeArguments {
  SourceOptions source;
  frontend::RightsizeCall call;
  std::string output = "table";
  std::chrono::milliseconds timeout{0};  // Zero for none.
  bool stats = false;
};

// Runs `placement rightsize` and returns its exit status.
int PlanNodes(const RightsizeArguments& arguments);

}  // namespace placement::cli
