#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "src/cli/workspace.hpp"

namespace placement::cli {

struct WhatIfArguments {
  SourceOptions source;
  std::vector<std::string> lose;
  std::string each;
  bool rebalance = false;
  std::optional<std::int64_t> max_moves;
  std::string compare_profile;
  std::string output = "table";
  bool stats = false;
};

// Runs `placement whatif` and returns its exit status.
int AskWhatIf(const WhatIfArguments& arguments);

}  // namespace placement::cli
