#include "placement/plugin/matching.hpp"

#include <algorithm>

#include "src/core/model/selector.hpp"

namespace placement {
namespace {

bool Compares(const Selector::Clause& clause, SymbolId value) {
  const std::optional<std::int64_t> number = ParseLabelInteger(value.text());
  return number && (clause.op == Operator::kGt ? *number > clause.bound : *number < clause.bound);
}

bool Lists(const Selector::Clause& clause, SymbolId value) {
  return std::binary_search(clause.values.begin(), clause.values.end(), value,
                            std::less<SymbolId>());
}

bool Holds(const Selector::Clause& clause, SymbolId value) {
  switch (clause.op) {
    case Operator::kIn:
      return Lists(clause, value);
    case Operator::kNotIn:
      return !Lists(clause, value);
    case Operator::kExists:
      return static_cast<bool>(value);
    case Operator::kDoesNotExist:
      return !value;
    case Operator::kGt:
    case Operator::kLt:
      break;
  }
  return value && Compares(clause, value);
}

RowMask RowsWhereHolds(const Selector::Clause& clause, const LabelIndex& labels) {
  RowMask found;
  switch (clause.op) {
    case Operator::kIn:
    case Operator::kNotIn:
      for (const Symbol& value : clause.values) found |= labels.Rows({clause.key, value});
      return clause.op == Operator::kIn ? found : ~found;
    case Operator::kExists:
      return labels.RowsWithKey(clause.key);
    case Operator::kDoesNotExist:
      return ~labels.RowsWithKey(clause.key);
    case Operator::kGt:
    case Operator::kLt:
      break;
  }
  labels.ForEach(clause.key, [&](const LabelEntry& label, const RowMask& rows) {
    if (Compares(clause, label.value)) found |= rows;
  });
  return found;
}

}  // namespace

LabelSet::LabelSet(const Labels& labels, const Interner& interner) {
  labels_.reserve(labels.size());
  for (const auto& [key, value] : labels) {
    labels_.push_back({interner.Intern(key), interner.Intern(value)});
  }
}

Labels LabelSet::ToLabels() const {
  Labels labels;
  for (const Label& label : labels_) labels.emplace(label.key.text(), label.value.text());
  return labels;
}

void LabelSet::Set(const Symbol& key, const Symbol& value) {
  auto label = std::ranges::partition_point(
      labels_, [&](const Label& each) { return each.key.text() < key.text(); });
  if (label == labels_.end() || label->key != key) label = labels_.insert(label, {key, {}});
  label->value = value;
}

Selector::Selector(const LabelSelector& selector, const Interner& interner)
    : Selector(selector.match_labels, interner) {
  for (const Requirement& requirement : selector.match_expressions) Add(requirement, interner);
}

Selector::Selector(const Labels& equal_to, const Interner& interner) {
  for (const auto& [key, value] : equal_to) {
    Clause& clause = clauses_.emplace_back(Clause{.key = interner.Intern(key)});
    clause.values.push_back(interner.Intern(value));
  }
}

Selector::Selector(std::span<const Requirement> requirements, const Interner& interner) {
  for (const Requirement& requirement : requirements) Add(requirement, interner);
}

void Selector::Add(const Requirement& requirement, const Interner& interner) {
  Clause& clause =
      clauses_.emplace_back(Clause{.key = interner.Intern(requirement.key), .op = requirement.op});
  if (clause.op == Operator::kGt || clause.op == Operator::kLt) {
    const std::optional<std::int64_t> bound =
        requirement.values.size() == 1 ? ParseLabelInteger(requirement.values[0]) : std::nullopt;
    if (bound) {
      clause.bound = *bound;
    } else {
      clause.op = Operator::kIn;  // Of nothing, so it never holds.
    }
    return;
  }
  std::vector<Symbol>& values = clause.values;
  values.reserve(requirement.values.size());
  for (const std::string& value : requirement.values) values.push_back(interner.Intern(value));
  std::sort(values.begin(), values.end(), std::less<SymbolId>());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

bool Selector::Matches(const LabelSet& labels) const {
  return std::ranges::all_of(
      clauses_, [&](const Clause& clause) { return Holds(clause, labels.Find(clause.key)); });
}

RowMask Selector::Select(const LabelIndex& labels, RowMask rows) const {
  for (const Clause& clause : clauses_) {
    if (rows.empty()) break;
    rows &= RowsWhereHolds(clause, labels);
  }
  return rows;
}

}  // namespace placement
