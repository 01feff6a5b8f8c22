// Lua's own matcher backtracks in C, where no budget can stop it, so scripts get this one.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace placement::io::lua {

struct PatternMatch {
  static constexpr std::size_t kMostCaptures = 32;

  struct Capture {
    std::size_t begin = 0;
    std::size_t end = 0;
    bool is_position = false;  // It is "()", which stands for `begin`.
  };

  bool found = false;
  const char* error = nullptr;  // Why the pattern is malformed, if it is.
  Capture whole;
  std::size_t capture_count = 0;
  std::array<Capture, kMostCaptures> captures{};
};

// The first match of a Lua 5.1 pattern at or after `from`. With `plain`, the pattern is only text.
// It counts its work down from `steps`, and gives up once that is negative.
[[nodiscard]] PatternMatch FindPattern(std::string_view text, std::size_t from,
                                       std::string_view pattern, bool plain, std::int64_t& steps);

}  // namespace placement::io::lua
