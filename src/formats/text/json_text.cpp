#include "src/formats/text/json_text.hpp"

#include <array>
#include <utility>

#include "src/formats/text/json_marks.hpp"
#include "src/formats/text/wording.hpp"

namespace placement::io {

std::size_t CountValues(std::string_view json) {
  std::size_t count = 0;
  JsonMarks marks(json);
  for (std::size_t at = 0; (at = marks.Next(true)) != std::string_view::npos;) {
    if (json[at] == ',' || json[at] == '[' || json[at] == '{') ++count;
  }
  return count;
}

std::vector<std::string_view> ChildTexts(std::string_view json) {
  std::vector<std::string_view> texts;
  std::size_t begin = 0;
  int depth = 0;
  JsonMarks marks(json);
  for (std::size_t at = 0; (at = marks.Next(depth == 1)) != std::string_view::npos;) {
    const bool closes = json[at] == ']' || json[at] == '}';
    if (json[at] == '[' || json[at] == '{') ++depth;
    if (depth == 1) {
      if ((closes || json[at] == ',') && begin < at) {
        texts.push_back(json.substr(begin, json.find_last_not_of(kJsonSpace, at - 1) + 1 - begin));
      }
      begin = json.find_first_not_of(kJsonSpace, at + 1);
    }
    if (closes) --depth;
  }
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

std::string Prune(std::string_view json, int levels) {
  std::string pruned;
  std::size_t kept_from = 0;
  std::int64_t depth = 0;
  JsonMarks marks(json);
  for (std::size_t at = 0; (at = marks.Next(false)) != std::string_view::npos;) {
    if (json[at] == '[' || json[at] == '{') {
      if (depth++ == levels) pruned.append(json.substr(kept_from, at - kept_from)).append("null");
    } else if (--depth == levels) {
      kept_from = at + 1;
    }
  }
  if (depth <= levels) pruned.append(json.substr(kept_from));
  return pruned;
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
