#include "fuzz/trees.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "fuzz/pieces.hpp"
#include "placement/document.hpp"
#include "src/formats/text/yaml_parser.hpp"

namespace placement::fuzz {
namespace {

using io::Tree;
using io::Type;

// YAML takes no surrogate pairs, so only what it refuses or folds is escaped.
std::string Quoted(std::string_view text) {
  std::string quoted = "\"";
  while (!text.empty()) {
    const auto byte = [&](std::size_t at) {
      return at < text.size() ? std::uint32_t{static_cast<unsigned char>(text[at])} : 0;
    };
    std::size_t length = 1;
    std::uint32_t code = byte(0);
    if (code >= 0xC0 && code < 0xE0) {
      length = 2;
      code = (code & 0x1FU) << 6U | (byte(1) & 0x3FU);
    } else if (code >= 0xE0 && code < 0xF0) {
      length = 3;
      code = (code & 0xFU) << 12U | (byte(1) & 0x3FU) << 6U | (byte(2) & 0x3FU);
    }
    if (length > 1 || code < ' ' || code == '"' || code == '\\' || code == 0x7F) {
      quoted += fmt::format("\\u{:04x}", code);
    } else {
      quoted += text.front();
    }
    text.remove_prefix(std::min(length, text.size()));
  }
  return quoted + '"';
}

bool IsJsonNumber(std::string_view text) {
  double number = 0;
  if (text == "-0" || std::from_chars(text.begin(), text.end(), number).ec != std::errc()) {
    return false;
  }
  const std::size_t point = text.find('.');
  const auto is_digit = [&](std::size_t at) {
    return at < text.size() && text[at] >= '0' && text[at] <= '9';
  };
  return point == std::string_view::npos || (is_digit(point - 1) && is_digit(point + 1));
}

}  // namespace

std::string WriteTree(const Tree& tree, Tree::Index root, Tree::Index edited, const Edit& edit) {
  const Type type = tree[root].type;
  const std::string_view text = tree.View(tree[root].text);
  if (type == Type::kNull) return "null";
  if (type == Type::kTrue || type == Type::kFalse) return type == Type::kTrue ? "true" : "false";
  if (type == Type::kNumber && IsJsonNumber(text)) return std::string(text);
  if (type == Type::kNumber || type == Type::kString) return Quoted(text);

  std::string children;
  for (Tree::Index at = root + 1; at < root + tree[root].span; at += tree[at].span) {
    std::string key(tree.View(tree[at].key));
    std::string json = WriteTree(tree, at, edited, edit);
    if (at == edited) edit(key, json);
    if (json.empty()) continue;
    if (!children.empty()) children += ',';
    if (type == Type::kObject) children.append(Quoted(key)).append(": ");
    children += json;
  }
  return type == Type::kObject ? '{' + children + '}' : '[' + children + ']';
}

Tree ReadDocuments(std::string_view text) {
  Tree documents;
  documents.Add(Type::kArray);
  static_cast<void>(io::CatchInputError([&] {
    io::YamlParser parser(Chunks(text, 1U << 20U));
    while (parser.NextDocument()) {
      Tree document;
      parser.ReadValue(document);
      documents.AddCopy(document, 0);
    }
    return true;
  }));
  documents.Close(0);
  return documents;
}

}  // namespace placement::fuzz
