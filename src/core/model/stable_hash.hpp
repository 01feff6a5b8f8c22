#pragma once

#include <cstdint>
#include <string_view>

namespace placement {

// 32-bit FNV-1a. Unlike std::hash it is the same everywhere, as decisions must be. A hash can be
// continued by giving it as `hash`.
constexpr std::uint32_t StableHash(std::string_view text, std::uint32_t hash = 2166136261U) {
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 16777619U;
  return hash;
}

}  // namespace placement
