#pragma once

#include <string>
#include <string_view>

#include "placement/document.hpp"

namespace placement::io {

// The text may be a private key, so no message repeats it. Throws InputError.
[[nodiscard]] std::string DecodeBase64(Value value);
[[nodiscard]] std::string EncodeBase64(std::string_view bytes);

}  // namespace placement::io
