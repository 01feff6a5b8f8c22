#pragma once

#include <string>
#include <string_view>

#include "placement/text.hpp"

namespace placement::io {

inline constexpr std::string_view kByteOrderMark = "\uFEFF";
// What a space becomes in text that is copied from a web page or a chat.
inline constexpr std::string_view kNoBreakSpace = "\u00A0";

// The refusals of an object that is past kMaxNesting and past kMaxObjectValues.
[[nodiscard]] std::string TooDeep();
[[nodiscard]] std::string TooManyValues();

}  // namespace placement::io
