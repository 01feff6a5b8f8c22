#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "placement/document.hpp"
#include "placement/model/selector.hpp"
#include "src/formats/kinds/override_policy.hpp"

namespace placement::io {

// A manifest that patches are applied to, as they would be to the object in the control plane.
class PatchedManifest {
 public:
  explicit PatchedManifest(Value manifest);

  // Returns false, and may have changed the manifest, if the patch's path does not exist.
  [[nodiscard]] bool Apply(const OverridePolicy::Patch& patch);

  [[nodiscard]] Labels labels() const;
  [[nodiscard]] std::string ToJson() const;

 private:
  nlohmann::json json_;
};

}  // namespace placement::io
