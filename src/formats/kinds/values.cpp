#include "src/formats/kinds/values.hpp"

#include <fmt/format.h>

#include <ctime>
#include <string>

#include "src/formats/text/wording.hpp"

namespace placement::io {
namespace {

TaintEffect DecodeEffect(Value value, std::optional<TaintEffect> fallback) {
  return value.OneOf<TaintEffect>({{"NoSchedule", TaintEffect::kNoSchedule},
                                   {"PreferNoSchedule", TaintEffect::kPreferNoSchedule},
                                   {"NoExecute", TaintEffect::kNoExecute}},
                                  fallback);
}

}  // namespace

Labels DecodeLabels(Value value) {
  Labels labels;
  for (const Value member : value.Members()) {
    labels.insert_or_assign(labels.end(), std::string(member.key()), member.Text());
  }
  return labels;
}

Quantity DecodeQuantity(Value value) {
  if (!value.present()) return {};
  const Result<Quantity> quantity = Quantity::Parse(value.Text());
  value.Check(quantity.status());
  return *quantity;
}

std::optional<Quantity> DecodeOptionalQuantity(Value value) {
  return value.present() ? std::optional(DecodeQuantity(value)) : std::nullopt;
}

ResourceList DecodeResources(Value value) {
  ResourceList list;
  for (const Value member : value.Members()) {
    // A null is how Helm's values remove an amount.
    if (!member.present()) continue;
    list.insert_or_assign(list.end(), std::string(member.key()), DecodeQuantity(member));
  }
  return list;
}

std::int64_t DecodeTime(Value value) {
  std::string text = value.String();
  if (const std::size_t dot = text.find('.'); dot != std::string::npos) {
    text.erase(dot, text.find_first_not_of("0123456789", dot + 1) - dot);
  }
  std::tm parts{};
  const char* end = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S%z", &parts);
  if (end == nullptr || *end != '\0') {
    value.Fail(
        fmt::format("{} is not a time; write it as 2026-03-01T12:00:00Z", Quote(value.Text())));
  }
  const auto offset = parts.tm_gmtoff;
  return timegm(&parts) - offset;
}

std::int64_t DecodeCreationTime(const Object& object) {
  const Value created = object.metadata()["creationTimestamp"];
  return created.present() ? DecodeTime(created) : 0;
}

bool DecodeMayPreempt(Value policy) {
  return policy.OneOf<bool>({{"PreemptLowerPriority", true}, {"Never", false}}, true);
}

Operator DecodeOperator(Value value) {
  return value.OneOf<Operator>({{"In", Operator::kIn},
                                {"NotIn", Operator::kNotIn},
                                {"Exists", Operator::kExists},
                                {"DoesNotExist", Operator::kDoesNotExist},
                                {"Gt", Operator::kGt},
                                {"Lt", Operator::kLt}});
}

Requirement DecodeRequirement(Value value) {
  value.CheckFields({"key", "operator", "values"});
  return {.key = value["key"].Required().String(),
          .op = DecodeOperator(value["operator"]),
          .values = value["values"].Strings()};
}

LabelSelector DecodeSelector(Value value) {
  value.CheckFields({"matchLabels", "matchExpressions"});
  return {.match_labels = DecodeLabels(value["matchLabels"]),
          .match_expressions = value["matchExpressions"].List(DecodeRequirement)};
}

std::optional<LabelSelector> DecodeOptionalSelector(Value value) {
  if (!value.present()) return std::nullopt;
  return DecodeSelector(value);
}

NodeSelectorTerm DecodeNodeTerm(Value term) {
  term.CheckFields({"matchExpressions", "matchFields"});
  return {.match_expressions = term["matchExpressions"].List(DecodeRequirement),
          .match_fields = term["matchFields"].List(DecodeRequirement)};
}

NodeTerms DecodeNodeTerms(Value selector) {
  if (!selector.present()) return std::nullopt;
  selector.CheckFields({"nodeSelectorTerms"});
  return selector["nodeSelectorTerms"].List(DecodeNodeTerm);
}

Taint DecodeTaint(Value value) {
  value.CheckFields({"key", "value", "effect"});
  return {.key = value["key"].Required().String(),
          .value = value["value"].String(),
          .effect = DecodeEffect(value["effect"], std::nullopt)};
}

Toleration DecodeToleration(Value value) {
  value.CheckFields({"key", "operator", "value", "effect", "tolerationSeconds"});
  return {.key = value["key"].String(),
          .value = value["value"].String(),
          .any_value = value["operator"].OneOf<bool>({{"Equal", false}, {"Exists", true}}, false),
          .effect = DecodeEffect(value["effect"], TaintEffect::kAny)};
}

}  // namespace placement::io
