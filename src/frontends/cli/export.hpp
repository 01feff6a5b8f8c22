#pragma once

#include <string>

#include "src/frontends/cli/live_source.hpp"

namespace placement::cli {

struct ExportOptions {
  LiveSource live;
  std::string folder;
};

// Saves a live fleet as a folder for --fleet. Returns the exit status.
int Export(const ExportOptions& options);

}  // namespace placement::cli
