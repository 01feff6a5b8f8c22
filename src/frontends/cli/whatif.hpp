#pragma once

#include <string>

#include <chrono>
#include "src/frontends/cli/workspace.hpp"
#include "src/frontends/session/session.hpp"

namespace placement::cli {

struct WhatIfArguments {
  SourceOptions source;
  frontend::WhatIfCall call;
  std::string output = "table";
  bool stats = false;
  std::chrono::milliseconds timeout{0};  // Zero for none.
};

// Runs `placement whatif` and returns its exit status.
int AskWhatIf(const WhatIfArguments& arguments);

}  // namespace placement::cli
