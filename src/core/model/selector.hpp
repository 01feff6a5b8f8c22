#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "placement/model/selector.hpp"

namespace placement {

// A label's value as Gt and Lt read it: a decimal int64 with an optional sign.
[[nodiscard]] std::optional<std::int64_t> ParseLabelInteger(std::string_view text);

// Whether `requirement` holds for an object whose label has `value`, or is missing.
[[nodiscard]] bool Holds(const Requirement& requirement, std::optional<std::string_view> value);

}  // namespace placement
