#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include "placement/io.hpp"
#include "src/formats/workloads/request.hpp"
#include "src/formats/workloads/scripts.hpp"

namespace placement::io {

// All that is needed to work out the pods of one manifest, and again once overrides have changed
// it.
struct PodCounter {
  // Gives `draft`, which DecodeRequest has made of `object`, its pods. Throws InputError.
  void Count(const Object& object, DraftRequest& draft) const;

  std::string scheduler_name;
  std::optional<WorkloadDescription> description;  // The user's own, which beats all else.
  std::shared_ptr<const Scripts> scripts;          // These beat what is built in.
  std::shared_ptr<const Tree> runtime;             // That of a TrainJob.
  bool whole = false;  // Every cluster gets all of its pods, even if they could be divided.
};

// Whether the pods of such a kind can be counted without a user's description or script.
[[nodiscard]] bool IsBuiltInWorkload(std::string_view api_version, std::string_view kind);
// The TrainingRuntime or ClusterTrainingRuntime that a TrainJob names, or nothing for other kinds.
[[nodiscard]] std::optional<ObjectRef> RuntimeOf(const Object& object);
// The first list of containers in or below `value`.
[[nodiscard]] std::optional<Value> FindContainers(Value value);

}  // namespace placement::io
