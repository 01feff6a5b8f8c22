#pragma once

#include <string>
#include <string_view>

#include "placement/whatif.hpp"

namespace placement::html {

struct PageOptions {
  std::string_view title;
  bool independent = false;  // Each workload was decided as if the others took no room.
};

// One page that needs no other file and no network. The same arguments give the same bytes.
// `before` is the fleet that `result` was worked out from; `result.after` is not read.
[[nodiscard]] std::string Page(const Snapshot& before, const WhatIfResult& result,
                               const PageOptions& options);

}  // namespace placement::html
