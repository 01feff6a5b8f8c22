#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

// Pieces of messages.
namespace placement::io {

using Names = std::span<const std::string_view>;

inline constexpr std::string_view kByteOrderMark = "\uFEFF";
// What a space becomes in text that is copied from a web page or a chat.
inline constexpr std::string_view kNoBreakSpace = "\u00A0";

// In quotes, escaped, and cut short if long.
[[nodiscard]] std::string Quote(std::string_view text);

// "1 node", "2 nodes".
[[nodiscard]] std::string Count(std::size_t count, std::string_view noun);

// The refusals of an object that is past kMaxNesting and past kMaxObjectValues.
[[nodiscard]] std::string TooDeep();
[[nodiscard]] std::string TooManyValues();

// The one of `names` that `word` most likely misspells, or empty if none is near.
[[nodiscard]] std::string_view Nearest(std::string_view word, Names names);

// `did you mean "b"?` if one of `names` is near `word`, else `use a, b or c`.
[[nodiscard]] std::string Advise(std::string_view word, Names names);

}  // namespace placement::io
