#include "src/formats/text/exact_json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <string>

#include "placement/document.hpp"
#include "src/formats/text/json_text.hpp"
#include "src/formats/text/limits.hpp"
#include "src/formats/text/wording.hpp"

namespace placement::io {
namespace {

using Json = nlohmann::json;

class TreeBuilder final : public Json::json_sax_t {
 public:
  TreeBuilder(std::string_view text, std::uint32_t first_line, Tree& tree)
      : text_(text), first_line_(first_line), tree_(tree) {}

  bool null() override { return Add(Type::kNull, ""); }
  bool boolean(bool value) override {
    return value ? Add(Type::kTrue, "true") : Add(Type::kFalse, "false");
  }
  bool number_integer(std::int64_t value) override {
    return Add(Type::kNumber, fmt::format_int(value).c_str());
  }
  bool number_unsigned(std::uint64_t value) override {
    return Add(Type::kNumber, fmt::format_int(value).c_str());
  }
  bool number_float(double /*rounded*/, const std::string& text) override {
    return Add(Type::kNumber, text);
  }
  bool string(std::string& text) override { return Add(Type::kString, text); }
  bool binary(Json::binary_t& /*bytes*/) override { return false; }  // JSON has none.
  bool key(std::string& text) override {
    tree_.SetKey(text);
    return true;
  }
  bool start_object(std::size_t /*size*/) override { return Open(Type::kObject); }
  bool start_array(std::size_t /*size*/) override { return Open(Type::kArray); }
  bool end_object() override { return Close(); }
  bool end_array() override { return Close(); }

  bool parse_error(std::size_t bytes_read, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string_view before = text_.substr(0, bytes_read - 1);
    // The library's own prefix counts lines from the start of the object, not of the file.
    std::string_view problem = error.what();
    const std::size_t dash = problem.find(" - ");
    problem.remove_prefix(dash != std::string_view::npos ? dash + 3 : problem.find("] ") + 2);
    throw InputError(first_line_ + static_cast<std::uint32_t>(std::ranges::count(before, '\n')),
                     fmt::format("invalid JSON: {}{}", problem.substr(0, 200),
                                 ExplainJsonFault(before, text_.substr(before.size()))));
  }

 private:
  bool Add(Type type, std::string_view text) {
    tree_.Add(type, text);
    return true;
  }
  bool Open(Type type) {
    if (depth_ == open_.size()) throw InputError(first_line_, TooDeep());
    open_[depth_++] = tree_.Add(type);
    return true;
  }
  bool Close() {
    tree_.Close(open_[--depth_]);
    return true;
  }

  std::string_view text_;
  std::uint32_t first_line_;
  Tree& tree_;
  std::array<Tree::Index, kMaxNesting> open_{};
  std::size_t depth_ = 0;
};

}  // namespace

void ParseExactJson(std::string_view text, std::uint32_t first_line, Tree& tree) {
  tree.Clear();
  TreeBuilder builder(text, first_line, tree);
  Json::sax_parse(text.data(), text.data() + text.size(), &builder);
}

}  // namespace placement::io
