#pragma once

#include <string_view>

#include <memory>
#include "placement/io.hpp"
#include "placement/model/request.hpp"
#include "src/formats/text/object.hpp"

namespace placement::io {

// A request as one object gives it, before other objects have had their say.
struct DraftRequest {
  Request request;
  bool is_manifest = false;       // It takes its placement from a policy.
  bool has_priority = false;      // Of its own, as a binding's schedulePriority.
  bool pod_has_priority = false;  // As a number, which outranks its class.
  // A manifest of any other kind than Kubernetes' plain workloads, for an Interpreter to expand.
  std::shared_ptr<const Tree> unexpanded;
  std::shared_ptr<const Tree> text;  // A manifest as it was given, if it is kept for overrides.
};

[[nodiscard]] bool IsBinding(const Object& object);
[[nodiscard]] DraftRequest DecodeBinding(const Object& object);

// A PlacementRequest, a binding, or else a manifest of any kind.
[[nodiscard]] DraftRequest DecodeRequest(const Object& object, std::string_view scheduler_name);

// Sets the priorities of the request and its pods.
void ResolvePriority(const PriorityClasses& classes, DraftRequest& draft);

}  // namespace placement::io
