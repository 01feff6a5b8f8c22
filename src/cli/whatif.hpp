#pragma once

#include <string>

#include "src/api/session.hpp"
#include "src/cli/workspace.hpp"

namespace placement::cli {

struct WhatIfArguments {
  SourceOptions source;
  api::WhatIfCall call;
  std::string output = "table";
  bool stats = false;
};

// Runs `placement whatif` and returns its exit status.
int AskWhatIf(const WhatIfArguments& arguments);

}  // namespace placement::cli
