// A selector is decoded, and each of the three matchers is held against a plain one.
//
// An input has lines of words. "? KEY OPERATOR VALUE..." is an expression, "= KEY VALUE..." holds
// matchLabels, and any other line holds the keys and values of one object's labels.

#include "placement/model/selector.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cache/columns/symbol_table.hpp"
#include "fuzz/pieces.hpp"
#include "fuzz/targets.hpp"
#include "placement/document.hpp"
#include "placement/plugin/matching.hpp"
#include "src/core/model/checks.hpp"
#include "src/formats/kinds/values.hpp"

namespace placement::fuzz {
namespace {

using Words = std::vector<std::string_view>;

void AddText(std::string_view key, std::string_view text, io::Tree& tree) {
  tree.SetKey(key);
  tree.Add(io::Type::kString, text);
}

io::Tree SelectorTree(const std::vector<Words>& lines) {
  io::Tree tree;
  const io::Tree::Index root = tree.Add(io::Type::kObject);
  tree.SetKey("matchLabels");
  const io::Tree::Index labels = tree.Add(io::Type::kObject);
  for (const Words& words : lines) {
    for (std::size_t i = 2; words[0] == "=" && i < words.size(); i += 2) {
      AddText(words[i - 1], words[i], tree);
    }
  }
  tree.Close(labels);
  tree.SetKey("matchExpressions");
  const io::Tree::Index expressions = tree.Add(io::Type::kArray);
  for (const Words& words : lines) {
    if (words[0] != "?" || words.size() < 3) continue;
    const io::Tree::Index expression = tree.Add(io::Type::kObject);
    AddText("key", words[1], tree);
    AddText("operator", words[2], tree);
    tree.SetKey("values");
    const io::Tree::Index values = tree.Add(io::Type::kArray);
    for (const std::string_view value : std::span(words).subspan(3)) AddText("", value, tree);
    tree.Close(values);
    tree.Close(expression);
  }
  tree.Close(expressions);
  tree.Close(root);
  return tree;
}

std::optional<std::int64_t> PlainInteger(const std::string& text) {
  if (text.empty() || text.find_first_not_of("+-0123456789") != std::string::npos) return {};
  char* end = nullptr;
  errno = 0;
  const std::int64_t number = std::strtoll(text.c_str(), &end, 10);
  return errno == 0 && *end == '\0' ? std::optional(number) : std::nullopt;
}

bool PlainlyHolds(const Requirement& requirement, const Labels& labels) {
  const auto& [key, op, values] = requirement;
  if (!labels.contains(key)) return op == Operator::kNotIn || op == Operator::kDoesNotExist;
  if (op == Operator::kExists || op == Operator::kDoesNotExist) return op == Operator::kExists;
  if (op == Operator::kIn || op == Operator::kNotIn) {
    return (std::ranges::count(values, labels.at(key)) > 0) == (op == Operator::kIn);
  }
  const auto number = PlainInteger(labels.at(key));
  const auto bound = values.size() == 1 ? PlainInteger(values[0]) : std::nullopt;
  return number && bound && (op == Operator::kGt ? *number > *bound : *number < *bound);
}

bool PlainlyMatches(const LabelSelector& selector, const Labels& labels) {
  return std::ranges::includes(labels, selector.match_labels) &&
         std::ranges::all_of(selector.match_expressions,
                             [&](const Requirement& each) { return PlainlyHolds(each, labels); });
}

bool IsWellFormed(const Requirement& requirement) {
  const auto& [key, op, values] = requirement;
  if (op == Operator::kExists || op == Operator::kDoesNotExist) return values.empty();
  if (op == Operator::kIn || op == Operator::kNotIn) return !values.empty();
  return values.size() == 1 && PlainInteger(values[0]);
}

}  // namespace

void FuzzSelector(std::string_view input) {
  std::vector<Words> lines;
  for (const std::string_view line : Cut(input, '\n')) lines.push_back(Cut(line, ' '));
  const io::Tree tree = SelectorTree(lines);
  const Result<LabelSelector> selector =
      io::CatchInputError([&] { return io::DecodeSelector(io::Value(tree).Strict()); });
  if (!selector.ok()) return;
  Require(checks::Term({.match_expressions = selector->match_expressions}).ok() ==
              std::ranges::all_of(selector->match_expressions, IsWellFormed),
          "exactly the well-formed expressions are valid");

  static const SymbolTable kSymbols;
  const Selector compiled(*selector, kSymbols);
  std::vector<LabelSet> rows;  // They keep the index's symbols alive.
  LabelIndex index;
  RowMask all;
  RowMask matching;
  for (const Words& words : lines) {
    if (words[0] == "?" || words[0] == "=" || rows.size() == kBlockRows) continue;
    Labels labels;
    for (std::size_t i = 1; i < words.size(); i += 2) labels.emplace(words[i - 1], words[i]);
    const bool matches = PlainlyMatches(*selector, labels);
    const std::size_t row = rows.size();
    const LabelSet& set = rows.emplace_back(labels, kSymbols);
    Require(selector->Matches(labels) == matches, "it matches text as the model does");
    Require(compiled.Matches(set) == matches, "it matches symbols as the model does");
    for (const LabelSet::Label& label : set.all()) index.Set({label.key, label.value}, row, true);
    all.Set(row, true);
    matching.Set(row, matches);
  }
  Require(compiled.Select(index, all) == matching, "it selects the rows that the model does");
}

}  // namespace placement::fuzz
