#include "src/core/model/checks.hpp"

#include <fmt/format.h>

#include <limits>
#include <string>

#include "src/core/model/selector.hpp"

namespace placement::checks {
namespace {

Status Expression(const Requirement& requirement, bool on_nodes) {
  PLACEMENT_RETURN_IF_ERROR(Named("key", requirement.key));
  const std::vector<std::string>& values = requirement.values;
  switch (requirement.op) {
    case Operator::kIn:
    case Operator::kNotIn:
      if (values.empty()) return Status::Invalid("values", "In and NotIn need at least one value");
      return AtMost("values", values, kMaxNames);
    case Operator::kExists:
    case Operator::kDoesNotExist:
      if (values.empty()) return {};
      return Status::Invalid("values", "Exists and DoesNotExist take no values; use In or NotIn");
    case Operator::kGt:
    case Operator::kLt:
      break;
  }
  if (!on_nodes) {
    return Status::Invalid("operator",
                           "Gt and Lt are for nodes; use In, NotIn, Exists or DoesNotExist");
  }
  if (values.size() == 1 && ParseLabelInteger(values.front())) return {};
  return Status::Invalid("values", "Gt and Lt need exactly one value, a whole number");
}

Status NameField(const Requirement& requirement) {
  if (requirement.key != "metadata.name") {
    return Status::Invalid(
        "key",
        fmt::format("{:?} cannot be matched; the only field is metadata.name", requirement.key));
  }
  if (requirement.op != Operator::kIn && requirement.op != Operator::kNotIn) {
    return Status::Invalid("operator", "a field is matched by In or NotIn");
  }
  if (requirement.values.size() == 1) return {};
  return Status::Invalid("values", "a field is matched against exactly one value");
}

}  // namespace

Status Named(std::string_view field, std::string_view name) {
  return name.empty() ? Status::Invalid(std::string(field), "is missing or empty")
                      : NotTooLong(field, name);
}

Status NotTooLong(std::string_view field, std::string_view name) {
  if (name.size() <= kMaxNameBytes) return {};
  return Status::Invalid(std::string(field), fmt::format("is longer than {} bytes", kMaxNameBytes));
}

Status InRange(std::string_view field, std::int64_t value, std::int64_t least, std::int64_t most) {
  if (value >= least && value <= most) return {};
  return Status::Invalid(std::string(field),
                         fmt::format("{} is out of range; write {} to {}", value, least, most));
}

Status TooMany(std::string_view field, std::size_t count, std::size_t most) {
  return Status::Invalid(std::string(field),
                         fmt::format("has {} entries; the most is {}", count, most));
}

Status Amount(std::string_view resource, Quantity amount) {
  constexpr std::int64_t kMost = std::numeric_limits<std::int64_t>::max();
  if (amount < Quantity{}) return Status::Invalid("", "is negative; write 0 or more");
  if (amount <= Quantity::FromMillis(kMost)) return {};
  if (resource != kCpu && amount <= Quantity::FromUnits(kMost)) return {};
  return Status::Invalid(
      "", fmt::format("is too large; the most is {}{}", kMost, resource == kCpu ? "m" : ""));
}

Status Amounts(std::string_view field, const ResourceList& list) {
  PLACEMENT_RETURN_IF_ERROR(AtMost(field, list, kMaxRules));
  for (const auto& [name, amount] : list) {
    if (const Status status = Amount(name, amount); !status.ok()) {
      return status.Under(name).Under(field);
    }
  }
  return {};
}

Status Taints(const std::vector<Taint>& taints) {
  return Each("spec.taints", taints, [](const Taint& taint) {
    if (taint.effect != TaintEffect::kAny) return Named("key", taint.key);
    return Status::Invalid("effect", "is missing; write NoSchedule, PreferNoSchedule or NoExecute");
  });
}

Status Selector(const LabelSelector& selector) {
  PLACEMENT_RETURN_IF_ERROR(AtMost("matchLabels", selector.match_labels, kMaxRules));
  return Each("matchExpressions", selector.match_expressions,
              [](const Requirement& each) { return Expression(each, false); });
}

Status Term(const NodeSelectorTerm& term) {
  PLACEMENT_RETURN_IF_ERROR(Each("matchExpressions", term.match_expressions,
                                 [](const Requirement& each) { return Expression(each, true); }));
  return Each("matchFields", term.match_fields, NameField);
}

Status At(std::string_view field, std::size_t index, const Status& status) {
  return status.ok() ? status : status.Under(fmt::format("{}[{}]", field, index));
}

}  // namespace placement::checks
