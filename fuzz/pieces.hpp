#pragma once

#include <algorithm>
#include <cstddef>
#include <random>
#include <string_view>
#include <vector>

namespace placement::fuzz {

// What lies between the separators: at least one piece.
inline std::vector<std::string_view> Cut(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

// Hands out a text in chunks of 1 to `largest` bytes, whose sizes depend on the text alone.
class Chunks {
 public:
  Chunks(std::string_view text, std::size_t largest)
      : rest_(text), largest_(largest), random_(std::hash<std::string_view>()(text)) {}

  // Empty at the end.
  std::string_view Next(std::size_t most = std::string_view::npos) {
    const std::string_view chunk = rest_.substr(0, std::min(most, 1 + random_() % largest_));
    rest_.remove_prefix(chunk.size());
    return chunk;
  }
  // As an io::ReadBytes.
  std::size_t operator()(char* buffer, std::size_t size) { return Next(size).copy(buffer, size); }

 private:
  std::string_view rest_;
  std::size_t largest_;
  std::minstd_rand random_;
};

}  // namespace placement::fuzz
