#pragma once

#include <span>
#include <string>
#include <string_view>

#include "placement/report.hpp"
#include "src/formats/report/table.hpp"

namespace placement::io {

// A report, for a terminal or in Markdown. A terminal shows the end of what is printed, and a
// pull request the start of a comment, so that is where the summary goes.
class Sheet {
 public:
  explicit Sheet(Markup markup) : markup_(markup) {}

  void Add(const Table& table);
  // Lines that are laid out already, and printable.
  void AddPreformatted(std::string_view text);
  // Sentences that stand together. Each gets a line, or an item of a list.
  void AddLines(std::span<const std::string> lines);
  [[nodiscard]] std::string Finish(std::string_view summary) &&;

 private:
  Markup markup_;
  std::string body_;
};

}  // namespace placement::io
