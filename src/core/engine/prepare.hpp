#pragma once

#include <memory>
#include <optional>
#include "src/core/engine/pod_sets.hpp"
#include "src/core/framework/pipeline.hpp"

namespace placement {

// A request after the profile's Rewriters, with the pods that it stands for.
struct Prepared {
  std::unique_ptr<const Request> rewritten;  // Null if the request is decided as it came.
  PodSets pods;

  [[nodiscard]] const Request& RequestFor(const Request& given) const {
    return rewritten ? *rewritten : given;
  }
};

// What the model and the pipeline's plugins demand of a request.
Status ValidateFor(const Pipeline& pipeline, const Request& request);

// Validates and rewrites the request, and works out its pods. Throws PluginError.
std::optional<Failure> Prepare(const Pipeline& pipeline, const Snapshot& snapshot,
                               const Request& given, Prepared& prepared);

}  // namespace placement
