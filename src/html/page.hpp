#pragma once

#include <string>
#include <string_view>

#include "placement/whatif.hpp"

namespace placement::html {

// One page that needs no other file and no network. The same arguments give the same bytes.
// `before` is the fleet that `result` was worked out from; `result.after` is not read.
[[nodiscard]] std::string Page(std::string_view title, const Snapshot& before,
                               const WhatIfResult& result);

}  // namespace placement::html
