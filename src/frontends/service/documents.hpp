#pragma once

#include <span>
#include <string_view>

namespace placement::service {

// A JSON reply that never changes.
struct Document {
  std::string_view path;
  std::string_view json;
};

// /version, /openapi.json, and the schemas that the latter refers to. embed.cmake makes the list.
[[nodiscard]] std::span<const Document> Documents();

}  // namespace placement::service
