#pragma once

#include <set>
#include <string>
#include <string_view>

#include "placement/model/device.hpp"
#include "src/core/model/cel/parser.hpp"

namespace placement::cel {

// What evaluations have read of their devices' attributes and capacities.
struct Reads {
  std::set<std::string, std::less<>> names;  // Without their domains.
  bool everything = false;
};

// Adds what it reads to `reads`. Any device of the same driver that agrees with this one in all of
// that, and in being shareable, has the same result.
[[nodiscard]] Value Evaluate(const Program& program, std::string_view driver, const Device& device,
                             Reads& reads);

}  // namespace placement::cel
