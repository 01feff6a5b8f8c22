#pragma once

#include <array>
#include <span>
#include <string>
#include "placement/document.hpp"
#include "src/formats/kinds/override_policy.hpp"

namespace placement::io {

// A manifest that patches are applied to, as they would be to the object in the control plane.
class PatchedManifest {
 public:
  // `manifest` must outlive it.
  explicit PatchedManifest(const Tree& manifest) : current_(&manifest) {}
  PatchedManifest(const PatchedManifest&) = delete;
  PatchedManifest& operator=(const PatchedManifest&) = delete;
  ~PatchedManifest() = default;

  // Returns false, and changes nothing, if the patch's path does not exist.
  [[nodiscard]] bool Apply(const OverridePolicy::Patch& patch);

  // Valid until the next patch.
  [[nodiscard]] Value root() const { return Value(*current_); }

 private:
  bool ApplyAt(const OverridePolicy::Patch& patch, std::span<const std::string> steps);

  const Tree* current_;
  std::array<Tree, 2> copies_;  // Each patch copies from one to the other.
};

}  // namespace placement::io
