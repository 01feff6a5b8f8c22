#include "src/core/model/selector.hpp"

#include <algorithm>
#include <charconv>

namespace placement {

std::optional<std::int64_t> ParseLabelInteger(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::int64_t number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return number;
}

bool Holds(const Requirement& requirement, std::optional<std::string_view> value) {
  const auto& values = requirement.values;
  const bool listed = value && std::find(values.begin(), values.end(), *value) != values.end();
  switch (requirement.op) {
    case Operator::kIn:
      return listed;
    case Operator::kNotIn:
      return !listed;
    case Operator::kExists:
      return value.has_value();
    case Operator::kDoesNotExist:
      return !value.has_value();
    case Operator::kGt:
    case Operator::kLt:
      break;
  }
  if (!value || values.size() != 1) return false;
  const std::optional<std::int64_t> number = ParseLabelInteger(*value);
  const std::optional<std::int64_t> bound = ParseLabelInteger(values.front());
  if (!number || !bound) return false;
  return requirement.op == Operator::kGt ? *number > *bound : *number < *bound;
}

bool LabelSelector::Matches(const Labels& labels) const {
  const auto value_of = [&](const std::string& key) -> std::optional<std::string_view> {
    const auto found = labels.find(key);
    if (found == labels.end()) return std::nullopt;
    return found->second;
  };
  return std::ranges::all_of(
             match_labels, [&](const auto& pair) { return value_of(pair.first) == pair.second; }) &&
         std::ranges::all_of(match_expressions, [&](const Requirement& each) {
           return Holds(each, value_of(each.key));
         });
}

}  // namespace placement
