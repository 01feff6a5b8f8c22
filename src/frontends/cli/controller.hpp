#pragma once

#include <string>

#include "placement/controller.hpp"
#include "src/frontends/cli/live_source.hpp"
#include "src/frontends/cli/workspace.hpp"

namespace placement::cli {

struct ControllerArguments {
  SourceOptions source;
  controller::ControllerOptions controller;
  std::string log_level = "info";
};

// Returns the exit status.
int Control(const ControllerArguments& arguments);

}  // namespace placement::cli
