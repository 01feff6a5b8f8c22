#include "src/formats/text/yaml_source.hpp"

#include <algorithm>
#include <string>

#include "src/formats/text/wording.hpp"

namespace placement::io {

std::size_t YamlSource::Read(char* buffer, std::size_t size) {
  while (true) {
    std::string_view rest(buffer, ReadWholeMarks(buffer, size));
    if (rest.empty()) return 0;
    bytes_read_ += rest.size();
    NoteNoBreakSpaces(rest);
    std::size_t kept = 0;
    while (!rest.empty()) {
      const std::size_t run = std::min(rest.find(kByteOrderMark), rest.size());
      std::char_traits<char>::move(buffer + kept, rest.data(), run);
      kept += run;
      rest.remove_prefix(std::min(run + kByteOrderMark.size(), rest.size()));
    }
    if (kept > 0) return kept;
  }
}

// Leaves room to finish either character, should the bytes end within it.
std::size_t YamlSource::ReadWholeMarks(char* buffer, std::size_t size) {
  std::size_t count = read_(buffer, size > 2 ? size - 2 : size);
  while (count < size) {
    const std::string_view text(buffer, count);
    const bool within = text.ends_with(kNoBreakSpace[0]) || text.ends_with(kByteOrderMark[0]) ||
                        text.ends_with(kByteOrderMark.substr(0, 2));
    if (!within || read_(buffer + count, 1) == 0) break;
    ++count;
  }
  return count;
}

void YamlSource::NoteNoBreakSpaces(std::string_view text) {
  while (true) {
    const std::size_t at = text.find(kNoBreakSpace);
    line_ += static_cast<std::uint32_t>(std::ranges::count(text.substr(0, at), '\n'));
    if (at == std::string_view::npos) return;
    if (odd_lines_.empty() || odd_lines_.back() != line_) odd_lines_.push_back(line_);
    text.remove_prefix(at + kNoBreakSpace.size());
  }
}

std::uint32_t YamlSource::FindNoBreakSpace(std::uint32_t first, std::uint32_t last) const {
  const auto found = std::ranges::lower_bound(odd_lines_, first);
  return found != odd_lines_.end() && *found <= last ? *found : 0;
}

void YamlSource::ForgetLinesBefore(std::uint32_t line) {
  while (!odd_lines_.empty() && odd_lines_.front() < line) odd_lines_.pop_front();
}

}  // namespace placement::io
