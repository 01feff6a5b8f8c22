#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "placement/text.hpp"

namespace placement::io {

// Aligned columns of printable text. A column in which only the heading has text is left out.
class Table {
 public:
  struct Column {
    std::string heading;
    bool numeric = false;
  };

  explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}

  // `remark` follows the cells and runs across the remaining columns without widening them.
  void AddRow(const std::vector<std::string>& cells, std::string_view remark = "");

  [[nodiscard]] std::string ToString(std::string_view indent = "") const;
  // A remark goes into the last column, since a cell of Markdown cannot span several.
  [[nodiscard]] std::string ToMarkdown() const;
  [[nodiscard]] bool empty() const { return rows_.empty(); }

 private:
  struct Row {
    std::vector<std::string> cells;
    std::string remark;
  };

  std::vector<Column> columns_;
  std::vector<Row> rows_;
};

}  // namespace placement::io
