#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace placement {

using Labels = std::map<std::string, std::string, std::less<>>;

// kGt and kLt are for node selectors only.
enum class Operator : std::uint8_t { kIn, kNotIn, kExists, kDoesNotExist, kGt, kLt };

struct Requirement {
  std::string key;
  Operator op = Operator::kIn;
  std::vector<std::string> values;

  bool operator==(const Requirement&) const = default;
};

// Holds when all of its parts do, so an empty one matches everything.
struct LabelSelector {
  Labels match_labels;
  std::vector<Requirement> match_expressions;

  [[nodiscard]] bool empty() const { return match_labels.empty() && match_expressions.empty(); }
  [[nodiscard]] bool Matches(const Labels& labels) const;
  bool operator==(const LabelSelector&) const = default;
};

// Holds when all of its parts do, but an empty term holds nowhere.
struct NodeSelectorTerm {
  std::vector<Requirement> match_expressions;
  std::vector<Requirement> match_fields;  // On "metadata.name", with In or NotIn and one value.

  bool operator==(const NodeSelectorTerm&) const = default;
};

// The nodes that match one of the terms. Absent stands for every node.
using NodeTerms = std::optional<std::vector<NodeSelectorTerm>>;

// kAny is for tolerations only.
enum class TaintEffect : std::uint8_t { kAny, kNoSchedule, kPreferNoSchedule, kNoExecute };

struct Taint {
  std::string key;
  std::string value;
  TaintEffect effect = TaintEffect::kNoSchedule;
};

struct Toleration {
  std::string key;  // Empty for every key.
  std::string value;
  bool any_value = false;  // Operator Exists.
  TaintEffect effect = TaintEffect::kAny;

  bool operator==(const Toleration&) const = default;
};

}  // namespace placement
