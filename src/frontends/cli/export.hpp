#pragma once

#include <string>

#include "src/frontends/cli/workspace.hpp"

namespace placement::cli {

struct ExportOptions {
  SourceOptions source;  // Only its live fleet, its configuration and its registry are used.
  std::string folder;
};

// Saves a live fleet as a folder for --fleet. Returns the exit status.
int Export(const ExportOptions& options);

}  // namespace placement::cli
