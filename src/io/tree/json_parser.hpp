#pragma once

#include <cstdint>
#include <string_view>

#include "src/io/tree/tree.hpp"

namespace placement::io {

// Replaces the content of `tree` with the one JSON value in `text`, which starts at `first_line`.
// Throws InputError.
void ParseJson(std::string_view text, std::uint32_t first_line, Tree& tree);

}  // namespace placement::io
