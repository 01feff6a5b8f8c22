#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "placement/document.hpp"
#include "src/core/model/policy.hpp"

namespace placement::io {

// Karmada's OverridePolicy or, without a namespace, its ClusterOverridePolicy. It has only the
// overriders that can change whether a pod fits: those of labels, annotations and plain text.
struct OverridePolicy {
  enum class Action : std::uint8_t { kAdd, kRemove, kReplace };

  // One operation of a JSON patch.
  struct Patch {
    Action action = Action::kAdd;
    std::string path;
    std::shared_ptr<const Tree> value;  // Null for JSON's null.
    bool skips_missing = false;  // If the path is missing, it does nothing and does not fail.
  };
  struct Rule {
    ClusterAffinity target;
    std::vector<Patch> patches;  // Never empty.
  };

  // "OverridePolicy shop/web".
  [[nodiscard]] std::string Title() const;

  std::string namespace_name;
  std::string name;
  std::vector<ResourceSelector> resource_selectors;  // None select everything.
  std::vector<Rule> rules;
};

[[nodiscard]] bool IsOverridePolicy(const Object& object);
[[nodiscard]] OverridePolicy DecodeOverridePolicy(const Object& object);

}  // namespace placement::io
