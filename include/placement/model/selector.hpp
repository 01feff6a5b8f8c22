#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "placement/status.hpp"

namespace placement {

inline constexpr std::string_view kHostnameLabel = "kubernetes.io/hostname";
inline constexpr std::string_view kRegionLabel = "topology.kubernetes.io/region";
inline constexpr std::string_view kZoneLabel = "topology.kubernetes.io/zone";

using Labels = std::map<std::string, std::string, std::less<>>;

// kGt and kLt are for node selectors only.
enum class Operator : std::uint8_t { kIn, kNotIn, kExists, kDoesNotExist, kGt, kLt };

// One entry of matchExpressions.
struct Requirement {
  std::string key;
  Operator op = Operator::kIn;
  std::vector<std::string> values;

  bool operator==(const Requirement&) const = default;
};

// As in kubectl's -l: "pool=spot", "zone in (a,b)" or "!gpu".
[[nodiscard]] std::string ToString(const Requirement& requirement);

// Labels must match all of its parts, so an empty selector matches everything.
struct LabelSelector {
  Labels match_labels;
  std::vector<Requirement> match_expressions;

  [[nodiscard]] bool empty() const { return match_labels.empty() && match_expressions.empty(); }
  [[nodiscard]] bool Matches(const Labels& labels) const;
  bool operator==(const LabelSelector&) const = default;
};

// Reads a selector as kubectl's -l does, such as "pool=spot,zone in (a,b),!gpu".
Result<LabelSelector> ParseLabelSelector(std::string_view text);

// A node must match all of its parts, but an empty term matches no node.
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

[[nodiscard]] std::string_view ToString(TaintEffect effect);  // Empty for kAny.
// As kubectl writes it: "dedicated=ml:NoSchedule".
[[nodiscard]] std::string ToString(const Taint& taint);

struct Toleration {
  std::string key;  // Empty for every key.
  std::string value;
  bool any_value = false;  // Operator Exists.
  TaintEffect effect = TaintEffect::kAny;

  bool operator==(const Toleration&) const = default;
};

}  // namespace placement
