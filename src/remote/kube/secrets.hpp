#pragma once

#include <string>
#include <string_view>

#include "placement/document.hpp"
#include "placement/status.hpp"

// Reading what may hold credentials. No error here repeats a value or a path, since a credential
// may have been pasted anywhere.
namespace placement::kube {

Result<std::string> ReadSmallFile(const std::string& path);

// `text` without the space around it, if it can go into a header.
Result<std::string> CleanToken(std::string_view text);

// These check a type, as Value's own errors would quote what they found. They throw InputError.
[[nodiscard]] io::Value AsMapping(io::Value value);
[[nodiscard]] io::Value AsSequence(io::Value value);
[[nodiscard]] bool AsFlag(io::Value value);

}  // namespace placement::kube
