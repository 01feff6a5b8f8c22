#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "cache/hold.hpp"
#include "placement/engine.hpp"
#include "src/framework/pipeline.hpp"
#include "src/framework/work_splitter.hpp"

namespace placement {

// A decision, and the room that it takes.
struct Outcome {
  Decision decision;
  std::unique_ptr<const Request> rewritten;  // Null if the request was decided as it came.
  std::vector<Replica> replicas;
  std::vector<detail::Addition> additions;

  [[nodiscard]] const Request& RequestFor(const Request& given) const {
    return rewritten ? *rewritten : given;
  }
};

struct CycleOptions {
  DecideOptions decide;
  WorkSplitter splitter;
  bool list_additions = false;
  const Decision* earlier = nullptr;  // The answer, if it still holds.
};

// What the model and the pipeline's plugins demand of a request.
Status ValidateFor(const Pipeline& pipeline, const Request& request);

// Validates and rewrites the request, and digests its replicas into `outcome`. Throws PluginError.
std::optional<Failure> Prepare(const Pipeline& pipeline, const Snapshot& snapshot,
                               const Request& given, Outcome& outcome);

// Turns a placement into a failure.
void Withdraw(Decision& decision, Failure failure);
[[nodiscard]] std::vector<ClusterReplicas> TotalsOf(const Decision& decision);

// A pure function of its arguments. What goes wrong is in the decision, not thrown.
[[nodiscard]] Outcome RunCycle(const Pipeline& pipeline, const Snapshot& snapshot,
                               const Request& request, const CycleOptions& options);

}  // namespace placement
