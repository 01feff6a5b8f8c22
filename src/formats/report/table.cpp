#include "src/formats/report/table.hpp"
#include "src/formats/report/markdown.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace placement::io {
namespace {

// In terminal cells, as fmt reckons them when it pads.
std::size_t Width(std::string_view text) {
  return 2 * text.size() - fmt::formatted_size("{:<{}}", text, text.size());
}

}  // namespace

void Table::AddRow(const std::vector<std::string>& cells, std::string_view remark) {
  Row& row = rows_.emplace_back(Row{.remark = Printable(remark)});
  for (const std::string& cell : cells) row.cells.push_back(Printable(cell));
}

std::string Table::ToString(std::string_view indent) const {
  std::vector<std::size_t> widths(columns_.size());
  for (const Row& row : rows_) {
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      widths[i] = std::max(widths[i], Width(row.cells[i]));
    }
  }
  Row headings;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    headings.cells.push_back(columns_[i].heading);
    if (widths[i] > 0) widths[i] = std::max(widths[i], columns_[i].heading.size());
  }

  std::string text;
  const auto print = [&](const Row& row) {
    text += indent;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string padding(widths[i] - Width(row.cells[i]), ' ');
      text += columns_[i].numeric ? padding + row.cells[i] : row.cells[i] + padding;
      text += "  ";
    }
    text += row.remark;
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  };
  print(headings);
  std::ranges::for_each(rows_, print);
  return text;
}

std::string Table::ToMarkdown() const {
  std::vector<bool> used(columns_.size());
  for (const Row& row : rows_) {
    for (std::size_t i = 0; i < row.cells.size(); ++i) used[i] = used[i] || !row.cells[i].empty();
    if (!row.remark.empty()) used.back() = true;
  }
  std::string text;
  const auto print = [&](const auto& cell_at) {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (used[i]) text += "| " + cell_at(i) + ' ';
    }
    text += "|\n";
  };
  print([&](std::size_t i) { return columns_[i].heading; });
  print([&](std::size_t i) { return std::string(columns_[i].numeric ? "--:" : "---"); });
  for (const Row& row : rows_) {
    print([&](std::size_t i) {
      std::string cell = i < row.cells.size() ? row.cells[i] : "";
      if (i + 1 == columns_.size())
        cell += (cell.empty() || row.remark.empty() ? "" : "; ") + row.remark;
      return AsMarkdown(cell);
    });
  }
  return text;
}

}  // namespace placement::io
