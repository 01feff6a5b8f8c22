#pragma once

#include <cstdint>
#include <string_view>

#include "placement/document.hpp"

namespace placement::io {

// JsonParser::Parse by nlohmann_json alone, which keeps the digits of every number and says where
// a text goes wrong.
void ParseExactJson(std::string_view text, std::uint32_t first_line, Tree& tree);

}  // namespace placement::io
