#pragma once

#include <string>

#include "placement/cache.hpp"
#include "src/frontends/cli/live_source.hpp"

namespace placement::cli {

struct ExportOptions {
  LiveSource live;
  std::string folder;
  CacheOptions cache;  // For the kinds and annotations that plugins add.
};

// Saves a live fleet as a folder for --fleet. Returns the exit status.
int Export(const ExportOptions& options);

}  // namespace placement::cli
