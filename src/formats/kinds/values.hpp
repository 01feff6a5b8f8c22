#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "placement/document.hpp"
#include "placement/model/quantity.hpp"
#include "placement/model/selector.hpp"

// The small types that many kinds share.
namespace placement::io {

[[nodiscard]] Labels DecodeLabels(Value value);
[[nodiscard]] Quantity DecodeQuantity(Value value);
[[nodiscard]] std::optional<Quantity> DecodeOptionalQuantity(Value value);
[[nodiscard]] ResourceList DecodeResources(Value value);
// Whole seconds since 1970, which is all that Kubernetes stores.
[[nodiscard]] std::int64_t DecodeTime(Value value);
// The same of metadata.creationTimestamp, or 0.
[[nodiscard]] std::int64_t DecodeCreationTime(const Object& object);
[[nodiscard]] bool DecodeMayPreempt(Value policy);

[[nodiscard]] Operator DecodeOperator(Value value);
[[nodiscard]] Requirement DecodeRequirement(Value value);
[[nodiscard]] LabelSelector DecodeSelector(Value value);
[[nodiscard]] std::optional<LabelSelector> DecodeOptionalSelector(Value value);
[[nodiscard]] NodeSelectorTerm DecodeNodeTerm(Value term);
[[nodiscard]] NodeTerms DecodeNodeTerms(Value selector);

[[nodiscard]] Taint DecodeTaint(Value value);
[[nodiscard]] Toleration DecodeToleration(Value value);

// Whether a condition's status is True, which YAML may have read as a boolean.
[[nodiscard]] inline bool IsTrue(Value condition) {
  const Value status = condition["status"];
  return status.type() == Type::kTrue || status.Text() == "True";
}

}  // namespace placement::io
