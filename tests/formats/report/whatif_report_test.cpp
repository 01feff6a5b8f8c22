#include "placement/report.hpp"

#include <string>
#include <utility>
#include <vector>

#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::EndsWith;

BindingOutcome MovedTo(ClusterDecision cluster) {
  return {.decision = {.request = {.name = "web"}, .clusters = {std::move(cluster)}},
          .moves = {{"a", "b", 1}}};
}

BindingOutcome ShortBy(std::int64_t shortfall,
                       FailureReason reason = FailureReason::kUnschedulable) {
  return {.decision = {
              .request = {.name = "web"},
              .failure = Failure{.reason = reason, .message = "no room", .shortfall = shortfall}}};
}

BindingOutcome PartlyShortBy(std::int64_t shortfall) {
  BindingOutcome outcome = ShortBy(shortfall);
  outcome.decision.partial = {{.name = "b", .replicas = 4}};
  outcome.before = {{"a", 5}, {"c", 1}};
  outcome.moves = {{"a", "b", 4}};
  return outcome;
}

ClusterUse CoresUsedInB(std::int64_t used) {
  return {"b", {{"cpu", Quantity::FromUnits(10)}}, {{"cpu", Quantity::FromUnits(used)}}};
}

TEST_CASE("The summary of whatif says that everything fits only if it does", "[cli]") {
  struct Row {
    std::string name;
    BindingOutcome outcome;
    std::string ending;
    std::int64_t cores_before = 0, cores_after = 0;
  };
  BindingOutcome unchecked = MovedTo({.name = "b"});
  unchecked.decision.unchecked = {{"node sizes", "b", "no nodes are known"}};
  const auto row = GENERATE_COPY(values<Row>({
      {"a plain move", MovedTo({.name = "b"}), "Everything fits."},
      {"new nodes", MovedTo({.name = "b", .scale_up = {{"pool", 2, 1}}}),
       "Everything fits, with 2 nodes to add."},
      {"a victim", MovedTo({.name = "b", .preempt = {{"n", {{.name = "p"}}}}}),
       "Everything is placed, with 1 pod to evict."},
      {"a replica on no node", MovedTo({.name = "b", .unplaced = 1}),
       "Everything is placed, with 1 replica on no node."},
      {"a cluster that it overfills", MovedTo({.name = "b"}),
       "Everything is placed, with 1 cluster overfilled.", 9, 11},
      {"a cluster that was overfull already", MovedTo({.name = "b"}), "Everything fits.", 11, 11},
      {"an unchecked rule", unchecked, "Everything is placed, with 1 check not made."},
      {"a suspended binding", ShortBy(0, FailureReason::kSuspended), "moved). 1 is suspended."},
      {"a failure without a count", ShortBy(0), "1 would not fit."},
      {"a partial placement", PartlyShortBy(2),
       "(4 replicas moved). 1 would not fit, short of 2 replicas."},
  }));
  CAPTURE(row.name);
  const WhatIfResult result{
      .main = {.decided = 1, .bindings = {row.outcome}, .use = {CoresUsedInB(row.cores_after)}}};
  const std::vector before = {CoresUsedInB(row.cores_before)};
  CHECK_THAT(io::Report(result, {.use_before = before}), EndsWith(row.ending + "\n"));
}

TEST_CASE("A partial placement lets go only of clusters that were not lost", "[cli]") {
  const WhatIfResult result{.main = {.lost_clusters = {"a"}, .bindings = {PartlyShortBy(2)}}};
  CHECK_THAT(io::Report(result, {}),
             ContainsSubstring("partial: gets b 4; still 2 replicas short; leaves c\n"));
}

TEST_CASE("Each further loss counts what did not fit to begin with", "[cli]") {
  struct Row {
    std::string name;
    BindingOutcome first;
    std::vector<BindingOutcome> further;
    std::string counts, ending;  // The counts are those of DO NOT FIT and SHORT.
  };
  const std::string no_worse =
      "1 binding would not fit to begin with. Losing any one of 1 cluster makes it no worse.";
  const auto row = GENERATE_COPY(values<Row>({
      {"a loss elsewhere", ShortBy(2), {}, "1      2", no_worse},
      {"the same failure again", ShortBy(2), {ShortBy(2)}, "1      2", no_worse},
      {"a greater shortfall",
       ShortBy(2),
       {ShortBy(3)},
       "1      3",
       "It gets worse without 1 of 1 cluster: x."},
      {"the old binding of a failed change", ShortBy(2), {MovedTo({})}, "1      2", no_worse},
      {"a partial placement that now fits", PartlyShortBy(2), {MovedTo({})}, "0      0", no_worse},
      {"no failure at all",
       MovedTo({}),
       {},
       "0      0",
       "Everything fits without any one of 1 cluster."},
      {"a caveat",
       MovedTo({}),
       {MovedTo({.unplaced = 1})},
       "0      0  1 replica on no node",
       "No binding fails without any one of 1 cluster, but see the caveats."},
  }));
  CAPTURE(row.name);
  const WhatIfResult result{.main = {.decided = 1, .bindings = {row.first}},
                            .each = {{.lost = "x", .bindings = row.further}}};
  const std::string report = io::Report(result, {.each = "cluster"});
  CHECK_THAT(report, ContainsSubstring("  " + row.counts + "\n"));
  CHECK_THAT(report, EndsWith(row.ending + "\n"));
}

}  // namespace
}  // namespace placement::testing
