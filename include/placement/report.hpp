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

// The format of a report. In Markdown the summary comes first, and names that come from users are
// escaped so that they cannot act as markup.
enum class Markup : std::uint8_t { kNone, kMarkdown };

// Returns the decisions as a table for people, followed by their explanations. Clusters or nodes
// that fared alike share a row and long lists are cut, so the length does not depend on the size of
// the fleet. With `requests`, one for each decision, it also names the clusters that a failed
// request must leave.
[[nodiscard]] std::string Report(std::span<const Decision> decisions,
                                 std::span<const Request> requests = {},
                                 Markup markup = Markup::kNone);

[[nodiscard]] std::string Report(std::span<const Capacity> capacities,
                                 Markup markup = Markup::kNone);

// `before` is the fleet that the plan was made for. Long lists are cut.
[[nodiscard]] std::string Report(const Snapshot& before, const RightsizePlan& plan,
                                 Markup markup = Markup::kNone);

// What the report of a what-if needs to know about the question.
struct WhatIfReportOptions {
  std::string_view each;  // The name of WhatIfOptions::each, or the label of `each_nodes`, if any.
  // Whether WhatIfOptions::compare_with was set.
  bool compares = false;
  std::span<const ClusterUse> use_before;  // MeasureUse of the fleet that was asked about.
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

// Returns an HTML page that needs no other file and no network. The same arguments give the same
// bytes. `before` is the fleet that `result` was worked out from; `result.after` is not read.
[[nodiscard]] std::string Page(const Snapshot& before, const WhatIfResult& result,
                               const PageOptions& options);
[[nodiscard]] std::string Page(const Snapshot& before, const RightsizePlan& plan,
                               const PageOptions& options);

}  // namespace placement::io
