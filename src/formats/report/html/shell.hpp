#pragma once

#include <string_view>

namespace placement::io {

// The page that embed.cmake assembles from web/, up to the place of its data and from there on.
extern const std::string_view kBeforeData;
extern const std::string_view kAfterData;

}  // namespace placement::io
