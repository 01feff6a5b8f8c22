#include "src/formats/report/markdown.hpp"

#include <algorithm>

#include "placement/text.hpp"

namespace placement::io {
namespace {

std::string FenceFor(std::string_view text, std::size_t least) {
  std::size_t run = 0;
  for (const char each : text) {
    run = each == '`' ? run + 1 : 0;
    least = std::max(least, run + 1);
  }
  return std::string(least, '`');
}

// Such as @team, #12, https://example.com, www.example.com and :smile:.
bool MayBecomeLink(std::string_view word) {
  return word.find_first_of("@#!~%&$") != std::string_view::npos ||
         word.find("://") != std::string_view::npos ||
         word.find("www.") != std::string_view::npos || std::ranges::count(word, ':') > 1;
}

std::string Escaped(std::string_view text) {
  std::string escaped;
  for (const char each : text) {
    if (std::string_view(R"(\`*_[]<>|)").find(each) != std::string_view::npos) escaped += '\\';
    escaped += each;
  }
  return escaped;
}

std::string AsCode(std::string_view word) {
  const std::string fence = FenceFor(word, 1);
  const std::string pad = fence.size() > 1 ? " " : "";
  return fence + pad + std::string(word) + pad + fence;
}

}  // namespace

std::string AsMarkdown(std::string_view text) {
  const std::string printable = Printable(text);
  std::string markdown;
  for (std::string_view rest = printable; !rest.empty();) {
    // A bar ends a table's cell even within code, so it is a word of its own.
    const std::size_t end =
        rest.front() == ' ' || rest.front() == '|' ? 1 : rest.find_first_of(" |");
    const std::string_view word = rest.substr(0, end);
    markdown += MayBecomeLink(word) ? AsCode(word) : Escaped(word);
    rest.remove_prefix(word.size());
  }
  return markdown;
}

std::string CodeBlock(std::string_view text) {
  const std::string fence = FenceFor(text, 3);
  return fence + "text\n" + std::string(text) + fence + '\n';
}

}  // namespace placement::io
