#pragma once

#include <memory>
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
};

struct CycleOptions {
  DecideOptions decide;
  WorkSplitter splitter;
  bool list_additions = false;
};

// What the model and the pipeline's plugins demand of a request.
Status ValidateFor(const Pipeline& pipeline, const Request& request);

// A pure function of its arguments. What goes wrong is in the decision, not thrown.
[[nodiscard]] Outcome RunCycle(const Pipeline& pipeline, const Snapshot& snapshot,
                               const Request& request, const CycleOptions& options);

}  // namespace placement
