#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "src/core/model/cel/value.hpp"

namespace re2 {
class RE2;
}  // namespace re2

namespace placement::cel {

// An operator or a function that needs the values of all its arguments, none of which is an error.
// A receiver is the first argument.
using Function = Value (*)(std::span<const Value> arguments, Budget& budget);

// Null if there is no such function with that many arguments. An operator is named as it is
// written, such as "<=".
[[nodiscard]] Function FindFunction(std::string_view name, std::size_t arguments);

// The result may be one that is not ok().
[[nodiscard]] std::shared_ptr<const re2::RE2> CompilePattern(std::string_view pattern);
[[nodiscard]] Value Search(const Value& text, const re2::RE2& pattern, Budget& budget);

// The error of an operation that has no meaning for these types.
[[nodiscard]] Error Mismatch(std::span<const Value> arguments);

}  // namespace placement::cel
