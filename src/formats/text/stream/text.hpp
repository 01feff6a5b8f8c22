#pragma once

#include <string_view>

#include "src/formats/text/yaml_parser.hpp"

// What a file's first bytes say about it.
namespace placement::io {

// As Windows PowerShell's > writes.
[[nodiscard]] inline bool IsUtf16(std::string_view head) {
  return head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF");
}

// Reads as UTF-8 what `read` gives as UTF-16 with a byte-order mark. Throws InputError.
[[nodiscard]] ReadBytes FromUtf16(ReadBytes read);

// Throws an InputError that says what to do, if `head` starts a thing that is often saved in place
// of objects.
void CheckIsObjects(std::string_view head);

}  // namespace placement::io
