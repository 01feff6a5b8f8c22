#include "placement/document.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include <string>

#include "src/formats/text/exact_json.hpp"
#include "src/formats/text/limits.hpp"

// nlohmann_json alone would take more than the whole time that loading a large fleet may take, so
// simdjson reads what it can. It rounds fractions to doubles and does not locate errors: the rare
// text that has either goes to ParseExactJson.
namespace placement::io {
namespace {

using simdjson::dom::element;
using simdjson::dom::element_type;

// False on meeting a number that is not an int64, or too many levels.
bool Copy(element value, int depth, Tree& tree) {
  switch (value.type()) {
    case element_type::STRING:
      tree.Add(Type::kString, value.get_string().value_unsafe());
      return true;
    case element_type::OBJECT: {
      if (depth == kMaxNesting) return false;
      const Tree::Index parent = tree.Add(Type::kObject);
      const simdjson::dom::object members = value.get_object().value_unsafe();
      for (const auto member : members) {
        tree.SetKey(member.key);
        if (!Copy(member.value, depth + 1, tree)) return false;
      }
      tree.Close(parent);
      return true;
    }
    case element_type::ARRAY: {
      if (depth == kMaxNesting) return false;
      const Tree::Index parent = tree.Add(Type::kArray);
      const simdjson::dom::array items = value.get_array().value_unsafe();
      for (const element item : items) {
        if (!Copy(item, depth + 1, tree)) return false;
      }
      tree.Close(parent);
      return true;
    }
    case element_type::INT64:
      tree.Add(Type::kNumber, fmt::format_int(value.get_int64().value_unsafe()).c_str());
      return true;
    case element_type::BOOL: {
      const bool truth = value.get_bool().value_unsafe();
      tree.Add(truth ? Type::kTrue : Type::kFalse, truth ? "true" : "false");
      return true;
    }
    case element_type::NULL_VALUE:
      tree.Add(Type::kNull);
      return true;
    default:
      return false;
  }
}

}  // namespace

struct JsonParser::Buffers {
  simdjson::dom::parser parser;
  std::string padded;
};

JsonParser::JsonParser() : buffers_(std::make_unique<Buffers>()) {}
JsonParser::~JsonParser() = default;

Value JsonParser::Parse(std::string_view text, std::uint32_t first_line) {
  buffers_->padded.assign(text).append(simdjson::SIMDJSON_PADDING, ' ');
  tree_.Clear();
  element root;
  const simdjson::error_code error =
      buffers_->parser.parse(buffers_->padded.data(), text.size(), false).get(root);
  if (error != simdjson::SUCCESS || !Copy(root, 0, tree_)) ParseExactJson(text, first_line, tree_);
  return Value(tree_);
}

}  // namespace placement::io
