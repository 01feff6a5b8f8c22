#pragma once

#include <string>

#include <chrono>
#include "src/frontends/cli/workspace.hpp"

namespace placement::cli {

struct PlaceOptions {
  SourceOptions source;
  std::string output = "table";
  RunOptions run;
  bool stats = false;
  std::chrono::milliseconds timeout{0};  // Zero for none.
};

// Runs `placement place` and returns its exit status.
int Place(const PlaceOptions& options);

}  // namespace placement::cli
