#pragma once

#include <string>

#include "src/cli/live_source.hpp"
#include "src/cli/workspace.hpp"
#include "src/controller/options.hpp"

namespace placement::cli {

struct ControllerArguments {
  SourceOptions source;
  controller::ControllerOptions controller;
  std::string log_level = "info";
};

// Returns the exit status.
int Control(const ControllerArguments& arguments);

}  // namespace placement::cli
