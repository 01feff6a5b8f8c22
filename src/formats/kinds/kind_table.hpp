#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>
#include "placement/cache.hpp"
#include "placement/document.hpp"
#include "src/formats/text/object.hpp"

namespace placement::io {

// Whether the cache keeps the kind in a cluster's store of objects, and not in columns of its own.
[[nodiscard]] inline bool IsStored(const ObjectKind& kind) {
  return kind != ObjectKind::kNode && kind != ObjectKind::kPod && kind != ObjectKind::kNamespace &&
         kind != ObjectKind::kResourceQuota && kind != ObjectKind::kCustomNodeResource;
}

// The kinds that one cache takes: the built-in ones, and then those of its options.
class KindTable {
 public:
  // Throws InputError if a kind of the options has a built-in kind's name, or malformed `fields`.
  explicit KindTable(const CacheOptions& options);
  [[nodiscard]] static const KindTable& BuiltIn();

  [[nodiscard]] std::span<const KindDefinition> all() const { return kinds_; }
  // These give null for a kind that is not in the table.
  [[nodiscard]] const KindDefinition* Find(const Object& object) const;
  [[nodiscard]] const KindDefinition* Find(std::string_view name) const;

  // What an export keeps of one of the table's kinds. It is null if the definition does not say.
  [[nodiscard]] Value FieldsOf(const KindDefinition& kind) const;
  // Whether an export keeps this annotation, whatever its object is.
  [[nodiscard]] bool Exports(std::string_view annotation) const;

 private:
  std::vector<KindDefinition> kinds_;
  std::vector<Tree> fields_;
  std::vector<std::string> annotations_;
};

}  // namespace placement::io
