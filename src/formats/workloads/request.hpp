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
  // A manifest as it was given, for an Interpreter. DecodeRequest leaves it null.
  std::shared_ptr<const Tree> text;
  bool is_abridged = false;    // That text is from an export, so it lacks most fields.
  bool script_failed = false;  // That is why its pods are not counted.
};

[[nodiscard]] bool IsBinding(const Object& object);
[[nodiscard]] DraftRequest DecodeBinding(const Object& object);

// A PlacementRequest, a binding, or else a manifest of any kind.
[[nodiscard]] DraftRequest DecodeRequest(const Object& object, std::string_view scheduler_name);

// Whether DecodeRequest itself gives the pods of such a manifest, as it does for a Deployment.
[[nodiscard]] bool IsPlainWorkload(std::string_view api_version, std::string_view kind);

// Says in a warning and under `unchecked` that only the binding's own figures count, and why.
void NoteUnreadWorkload(std::string_view problem, Request& binding);
void ClearUnreadWorkload(Request& binding);

// Sets the priorities of the request and its pods.
void ResolvePriority(const PriorityClasses& classes, DraftRequest& draft);

}  // namespace placement::io
