// Selectors and taints as kubectl reads and writes them.
#include <fmt/format.h>
#include <re2/re2.h>

#include <array>

#include "placement/model/selector.hpp"
#include "src/core/model/checks.hpp"
#include "src/core/model/selector.hpp"

namespace placement {
namespace {

// Takes one requirement off the front of `text`.
std::optional<Requirement> TakeRequirement(re2::StringPiece& text) {
  static const RE2 kAbsent(R"(\s*!\s*([\w./-]+)\s*)");
  static const RE2 kOfSet(R"(\s*([\w./-]+)\s+(in|notin)\s*\(([\w.\s,-]*)\)\s*)");
  static const RE2 kOfValue(R"(\s*([\w./-]+)\s*(?:(==|=|!=|<|>)\s*([\w.-]*)\s*)?)");
  static const RE2 kListed(R"(\s*([\w.-]*)\s*,)");
  std::string key;
  std::string op;
  std::string value;
  if (RE2::Consume(&text, kAbsent, &key)) return Requirement{key, Operator::kDoesNotExist};
  if (RE2::Consume(&text, kOfSet, &key, &op, &value)) {
    Requirement requirement{key, op == "in" ? Operator::kIn : Operator::kNotIn};
    value += ',';
    re2::StringPiece list(value);
    for (std::string each; RE2::Consume(&list, kListed, &each);) requirement.values.push_back(each);
    return list.empty() ? std::optional(requirement) : std::nullopt;
  }
  if (!RE2::Consume(&text, kOfValue, &key, &op, &value)) return std::nullopt;
  if (op.empty()) return Requirement{key, Operator::kExists};
  if (op != "<" && op != ">")
    return Requirement{key, op == "!=" ? Operator::kNotIn : Operator::kIn, {value}};
  if (!ParseLabelInteger(value)) return std::nullopt;
  return Requirement{key, op == "<" ? Operator::kLt : Operator::kGt, {value}};
}

}  // namespace

Result<LabelSelector> ParseLabelSelector(std::string_view text) {
  PLACEMENT_RETURN_IF_ERROR(checks::AtMost("selector", text, checks::kMaxNames));
  LabelSelector selector;
  re2::StringPiece rest(text.data(), text.size());
  while (std::optional<Requirement> next = TakeRequirement(rest)) {
    selector.match_expressions.push_back(*std::move(next));
    if (rest.empty()) return selector;
    if (rest[0] != ',') break;
    rest.remove_prefix(1);
  }
  return Status::Invalid("",
                         fmt::format("{:?} is not a label selector; write it as for kubectl -l, "
                                     "such as pool=spot or \"zone in (a,b),!gpu\"",
                                     text));
}

std::string ToString(const Requirement& requirement) {
  const auto& [key, op, values] = requirement;
  if (op == Operator::kExists) return key;
  if (op == Operator::kDoesNotExist) return '!' + key;
  constexpr std::array kSigns = {"=", "!=", "", "", ">", "<"};
  if (values.size() == 1) return key + kSigns.at(static_cast<std::size_t>(op)) + values.front();
  return fmt::format("{} {} ({})", key, op == Operator::kIn ? "in" : "notin",
                     fmt::join(values, ","));
}

std::string_view ToString(TaintEffect effect) {
  constexpr std::array kNames = {"", "NoSchedule", "PreferNoSchedule", "NoExecute"};
  return kNames.at(static_cast<std::size_t>(effect));
}

std::string ToString(const Taint& taint) {
  return fmt::format("{}{}{}:{}", taint.key, taint.value.empty() ? "" : "=", taint.value,
                     ToString(taint.effect));
}

}  // namespace placement
