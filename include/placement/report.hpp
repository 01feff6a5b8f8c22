#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "placement/capacity.hpp"
#include "placement/decision.hpp"
#include "placement/rightsize.hpp"
#include "placement/whatif.hpp"

namespace placement::io {

// Decisions and what-ifs as people read them. Link placement::io.

// In Markdown the summary comes first, and nothing that a user has named becomes markup.
enum class Markup : std::uint8_t { kNone, kMarkdown };

// The decisions as a table for people, followed by their explanations. Like clusters and nodes
// share a row and long lists are cut, so the length does not depend on the size of the fleet.
// With `requests`, one for each decision, it also names the clusters that a failure lets go of.
[[nodiscard]] std::string Report(std::span<const Decision> decisions,
                                 std::span<const Request> requests = {},
                                 Markup markup = Markup::kNone);

[[nodiscard]] std::string Report(std::span<const Capacity> capacities,
                                 Markup markup = Markup::kNone);

// `before` is the fleet that the plan was made for. Long lists are cut.
[[nodiscard]] std::string Report(const Snapshot& before, const RightsizePlan& plan,
                                 Markup markup = Markup::kNone);

struct WhatIfReportOptions {
  std::string_view each;  // The field or the node label, if there is one.
  bool compares = false;
  std::span<const ClusterUse> use_before;  // Of the fleet that was asked about, in name order.
  Markup markup = Markup::kNone;
};

// The result for people. It ends with what does not fit and a summary, which a terminal shows last.
[[nodiscard]] std::string Report(const WhatIfResult& result, const WhatIfReportOptions& options);

// A sentence each on the pods that a scenario leaves behind, the workloads that start without their
// data, and the drains that a PodDisruptionBudget blocks. Report includes them.
[[nodiscard]] std::vector<std::string> DescribeSideEffects(const Scenario& scenario);

struct PageOptions {
  std::string_view title;
  bool independent = false;  // Each workload was decided as if the others took no room.
};

// One page that needs no other file and no network. The same arguments give the same bytes.
// `before` is the fleet that `result` was worked out from; `result.after` is not read.
[[nodiscard]] std::string Page(const Snapshot& before, const WhatIfResult& result,
                               const PageOptions& options);
[[nodiscard]] std::string Page(const Snapshot& before, const RightsizePlan& plan,
                               const PageOptions& options);

}  // namespace placement::io
