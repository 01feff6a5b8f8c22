#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "placement/document.hpp"

// Finding one's way in JSON text by its quotes and brackets alone.
namespace placement::io {

// The items and members at every depth, where an empty list or object counts as holding one.
[[nodiscard]] std::size_t CountValues(std::string_view json);

// The text of each item of a list, or of each member's value. REQUIRES: `json` is valid.
[[nodiscard]] std::vector<std::string_view> ChildTexts(std::string_view json);

// The text of `object[name]`, or empty. REQUIRES: `object` was parsed from `json`.
[[nodiscard]] std::string_view MemberText(Value object, std::string_view json,
                                          std::string_view name);

// `json` with null in place of each list or object that lies within `levels` others.
[[nodiscard]] std::string Prune(std::string_view json, int levels);

// "; ..." if a well-known slip explains why JSON goes wrong where `rest` starts, else empty.
[[nodiscard]] std::string_view ExplainJsonFault(std::string_view before, std::string_view rest);

}  // namespace placement::io
