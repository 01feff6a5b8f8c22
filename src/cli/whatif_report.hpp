#pragma once

#include <span>
#include <string>
#include <string_view>

#include "placement/whatif.hpp"

namespace placement::cli {

struct WhatIfReportOptions {
  std::string_view each;  // The field, if there is one.
  bool compares = false;
  std::span<const ClusterUse> use_before;  // Of the fleet that was asked about, in name order.
};

// The result for people. It ends with what does not fit and a summary, which a terminal shows last.
[[nodiscard]] std::string Report(const WhatIfResult& result, const WhatIfReportOptions& options);

}  // namespace placement::cli
