#pragma once

#include <string>

#include "src/frontends/cli/workspace.hpp"

namespace placement::cli {

struct PlaceOptions {
  SourceOptions source;
  std::string output = "table";
  RunOptions run;
  bool stats = false;
};

// Runs `placement place` and returns its exit status.
int Place(const PlaceOptions& options);

}  // namespace placement::cli
