#include "src/formats/report/sheet.hpp"

#include "src/formats/report/markdown.hpp"

namespace placement::io {

void Sheet::Add(const Table& table) {
  body_ += (markup_ == Markup::kMarkdown ? table.ToMarkdown() : table.ToString()) + '\n';
}

void Sheet::AddPreformatted(std::string_view text) {
  if (text.empty()) return;
  body_ += (markup_ == Markup::kMarkdown ? CodeBlock(text) : std::string(text)) + '\n';
}

void Sheet::AddLines(std::span<const std::string> lines) {
  for (const std::string& line : lines)
    body_ += (markup_ == Markup::kMarkdown ? "- " + AsMarkdown(line) : Printable(line)) + '\n';
  if (!lines.empty()) body_ += '\n';
}

std::string Sheet::Finish(std::string_view summary) && {
  if (markup_ == Markup::kNone) return body_ + Printable(summary) + '\n';
  std::string text = "**" + AsMarkdown(summary) + "**\n\n" + body_;
  text.pop_back();
  return text;
}

}  // namespace placement::io
