#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "cache/room/hold.hpp"
#include "placement/engine.hpp"
#include "src/core/engine/running.hpp"
#include "src/core/framework/pipeline.hpp"
#include "src/core/framework/work_splitter.hpp"
#include "src/core/model/totals.hpp"

namespace placement {

// A decision, and the room that it takes.
struct Outcome {
  Decision decision;
  std::unique_ptr<const Request> rewritten;  // Null if the request was decided as it came.
  std::vector<Replica> replicas;
  std::vector<detail::Addition> additions;
  std::optional<Running> running;  // Its forks are what the additions were tried on.

  [[nodiscard]] const Request& RequestFor(const Request& given) const {
    return rewritten ? *rewritten : given;
  }
};

struct CycleOptions {
  const DecideOptions& decide;
  const Parallelizer* parallelizer;  // Null keeps the work on the calling thread.
  bool list_additions = false;
  const Decision* earlier = nullptr;  // The answer, if it still holds.
  bool in_gang = false;               // It is placed with others or not at all, so never in part.
};

// What the model and the pipeline's plugins demand of a request.
Status ValidateFor(const Pipeline& pipeline, const Request& request);

// Validates and rewrites the request, and digests its replicas into `outcome`. Throws PluginError.
std::optional<Failure> Prepare(const Pipeline& pipeline, const Snapshot& snapshot,
                               const Request& given, Outcome& outcome);

[[nodiscard]] inline bool RanOutOfTime(const Decision& decision) {
  return decision.failure && decision.failure->reason == FailureReason::kDeadlineExceeded;
}

// Turns a placement into a failure.
void Withdraw(Decision& decision, Failure failure);

// A pure function of its arguments. What goes wrong is in the decision, not thrown.
[[nodiscard]] Outcome RunCycle(const Pipeline& pipeline, const Snapshot& snapshot,
                               const Request& request, const CycleOptions& options);

}  // namespace placement
