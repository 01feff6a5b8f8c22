#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "placement/model/request.hpp"

// Pieces of messages that the core and the layers above it share.
namespace placement {

// "shop/web", or "web" for an object without a namespace.
[[nodiscard]] inline std::string FullName(const ObjectRef& object) {
  return object.namespace_name.empty() ? object.name : object.namespace_name + '/' + object.name;
}

// "1 node", "2 nodes".
[[nodiscard]] inline std::string Counted(std::int64_t count, std::string_view noun) {
  return std::to_string(count).append(1, ' ').append(noun).append(count == 1 ? "" : "s");
}

// At most `bytes` long, ending in " ..." if it was cut, which is never within a character.
// REQUIRES: bytes >= 4.
[[nodiscard]] inline std::string CutTo(std::string text, std::size_t bytes) {
  constexpr std::string_view kCut = " ...";
  if (text.size() <= bytes) return text;
  std::size_t end = bytes - kCut.size();
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) --end;
  text.resize(end);
  text += kCut;
  return text;
}

}  // namespace placement
