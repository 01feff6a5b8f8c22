#include "src/io/tree/json_text.hpp"

#include <array>
#include <utility>

#include "src/io/wording.hpp"

namespace placement::io {
namespace {

constexpr std::string_view kJsonSpace = " \t\r\n";

// Calls visit(at, depth) for each bracket, comma and colon. The outermost brackets have depth 1.
template <typename Visit>
void ForEachMark(std::string_view json, const Visit& visit) {
  int depth = 0;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const char letter = json[at];
    if (letter == '"') {
      at = FindStringEnd(json, at + 1);
    } else if (letter == '{' || letter == '[') {
      visit(at, ++depth);
    } else if (letter == '}' || letter == ']') {
      visit(at, depth--);
    } else if (letter == ',' || letter == ':') {
      visit(at, depth);
    }
  }
}

}  // namespace

std::size_t CountValues(std::string_view json) {
  std::size_t count = 0;
  ForEachMark(json, [&](std::size_t at, int /*depth*/) {
    if (json[at] == ',' || json[at] == '[' || json[at] == '{') ++count;
  });
  return count;
}

std::vector<std::string_view> ChildTexts(std::string_view json) {
  std::vector<std::string_view> texts;
  std::size_t begin = 0;
  ForEachMark(json, [&](std::size_t at, int depth) {
    if (depth != 1) return;
    const bool ends_child = json[at] == ',' || json[at] == ']' || json[at] == '}';
    if (ends_child && begin < at) {
      texts.push_back(json.substr(begin, json.find_last_not_of(kJsonSpace, at - 1) + 1 - begin));
    }
    begin = json.find_first_not_of(kJsonSpace, at + 1);
  });
  return texts;
}

std::string_view MemberText(Value object, std::string_view json, std::string_view name) {
  const std::vector<std::string_view> texts = ChildTexts(json);
  std::string_view found;
  std::size_t index = 0;
  for (const Value member : object.Members()) {
    if (member.key() == name) found = texts.at(index);
    ++index;
  }
  return found;
}

std::string_view ExplainJsonFault(std::string_view before, std::string_view rest) {
  constexpr std::string_view kComment = "; JSON has no comments";
  constexpr std::string_view kQuotes = "; JSON needs straight double quotes";
  constexpr std::string_view kNumber = "; JSON has no NaN or Infinity";
  constexpr std::array<std::pair<std::string_view, std::string_view>, 10> kSlips = {{
      {"/", kComment},
      {"#", kComment},
      {"'", kQuotes},
      {"\u201C", kQuotes},
      {"\u201D", kQuotes},
      {"NaN", kNumber},
      {"Infinity", kNumber},
      {"```", "; remove the Markdown fence"},
      {kNoBreakSpace, "; that is a no-break space, so type a plain one"},
      {"apiVersion:", "; this is YAML, so end the file's name in .yaml"},
  }};
  for (const auto& [start, advice] : kSlips) {
    if (rest.starts_with(start)) return advice;
  }
  const bool closes = rest.starts_with('}') || rest.starts_with(']');
  before = before.substr(0, before.find_last_not_of(kJsonSpace) + 1);
  return closes && before.ends_with(',') ? "; remove the comma before it" : "";
}

}  // namespace placement::io
