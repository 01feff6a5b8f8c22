#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <cstddef>
#include <string_view>
#include "placement/document.hpp"
#include "placement/model/object.hpp"
#include "src/core/model/policy.hpp"

namespace placement::io {

// Karmada's OverridePolicy. It has only the overriders that can change where a pod fits: those of
// images, labels, annotations and plain text.
struct OverridePolicy {
  static constexpr ObjectKind kKind{"OverridePolicy", /*namespaced=*/true,
                                    /*in_control_plane=*/true};

  enum class Action : std::uint8_t { kAdd, kRemove, kReplace };
  enum class ImagePart : std::uint8_t { kNone, kRegistry, kRepository, kTag };

  // One operation of a JSON patch, or the change of one part of an image.
  struct Patch {
    Action action = Action::kAdd;
    std::string path;                   // Empty for the images of all containers.
    std::vector<std::string> steps;     // The keys and positions of `path`.
    std::shared_ptr<const Tree> value;  // Null for JSON's null.
    bool skips_missing = false;  // If the path is missing, it does nothing and does not fail.
    ImagePart image_part = ImagePart::kNone;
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
  std::size_t revision = 0;  // A hash of the spec.
};

// The same without a namespace.
struct ClusterOverridePolicy : OverridePolicy {
  static constexpr ObjectKind kKind{"ClusterOverridePolicy", /*namespaced=*/false,
                                    /*in_control_plane=*/true};
};

// These take either kind.
[[nodiscard]] bool IsOverridePolicy(const Object& object);
[[nodiscard]] OverridePolicy DecodeOverridePolicy(const Object& object);

// The keys and positions of a JSON pointer, such as /spec/replicas.
[[nodiscard]] std::vector<std::string> StepsOf(std::string_view pointer);

}  // namespace placement::io
