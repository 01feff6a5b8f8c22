#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <utility>

#include "src/formats/text/yaml_parser.hpp"

namespace placement::io {

// The bytes on their way to libyaml, which makes no sense of two characters that nobody can see.
// Byte-order marks, which files joined with cat have in the middle, are dropped. No-break spaces
// are noted, to explain a fault that they cause.
class YamlSource {
 public:
  explicit YamlSource(ReadBytes read) : read_(std::move(read)) {}

  // As ReadBytes.
  std::size_t Read(char* buffer, std::size_t size);
  [[nodiscard]] std::size_t bytes_read() const { return bytes_read_; }

  // The first line from `first` to `last` that has a no-break space, or 0.
  [[nodiscard]] std::uint32_t FindNoBreakSpace(std::uint32_t first, std::uint32_t last) const;
  void ForgetLinesBefore(std::uint32_t line);

 private:
  std::size_t ReadWholeMarks(char* buffer, std::size_t size);
  void NoteNoBreakSpaces(std::string_view text);

  ReadBytes read_;
  std::size_t bytes_read_ = 0;
  std::uint32_t line_ = 1;
  std::deque<std::uint32_t> odd_lines_;
};

}  // namespace placement::io
