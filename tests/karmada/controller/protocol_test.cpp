#include <fmt/format.h>

#include <deque>
#include <string>

#include "src/karmada/controller/lease.hpp"
#include "src/karmada/controller/write.hpp"
#include "tests/support/catch.hpp"

namespace placement::controller {
namespace {

using Catch::Matchers::ContainsSubstring;

TEST_CASE("A placement has changed where Karmada would say so", "[controller]") {
  struct Row {
    std::string name, placement, applied;
    bool changed;
    std::string annotations;
  };
  const auto groups = [](const char* first, const char* second) {
    return fmt::format(R"({{"clusterAffinities":[{{"affinityName":"x","clusterNames":["{}"]}},)"
                       R"({{"affinityName":"y","clusterNames":["{}"]}}]}})",
                       first, second);
  };
  const auto row = GENERATE_COPY(values<Row>({
      {"nothing was applied", "{}", "", true},
      {"the annotation is no JSON", "{}", "{", true},
      {"Go's order, and what it omits",
       R"({"clusterTolerations":[],"spreadConstraints":[{"maxGroups":2,"minGroups":0,"spreadByField":"zone"}]})",
       R"({"spreadConstraints":[{"spreadByField":"zone","maxGroups":2}]})", false},
      {"an empty label value counts",
       R"({"clusterAffinity":{"labelSelector":{"matchLabels":{"a":"","b":"c"}}}})",
       R"({"clusterAffinity":{"labelSelector":{"matchLabels":{"b":"c"}}}})", true},
      {"another group changed", groups("a", "b"), groups("c", "b"), false},
      {"the group in force changed", groups("a", "b"), groups("a", "c"), true},
      {"a group not yet in the status is in force", groups("a", "b"), groups("a", "c"), false,
       R"(,"placement/applied-group":"3/x")"},
      {"but not once the status is newer", groups("a", "b"), groups("a", "c"), true,
       R"(,"placement/applied-group":"2/x")"},
      {"new rules", "{}", "{}", true, R"(,"placement/rules":"r")"},
      {"removed rules", "{}", "{}", true, R"(,"placement/applied-rules":"r")"},
      {"applied rules", "{}", "{}", false,
       R"(,"placement/rules":"r","placement/applied-rules":"r")"},
  }));
  CAPTURE(row.name);
  const Result<BindingState> state = ReadBinding(
      {}, fmt::format(R"({{"metadata":{{"annotations":{{"{}":{:?}{}}}}},"spec":{{"placement":{}}},)"
                      R"("status":{{"schedulerObservedGeneration":2,)"
                      R"("schedulerObservingAffinityName":"y"}}}})",
                      kAppliedPlacement, row.applied, row.annotations, row.placement));
  CHECK(state->placement_changed == row.changed);
}

TEST_CASE("Some bindings are no scheduler's", "[controller]") {
  const auto schedulable = [](const char* json) { return ReadBinding({}, json)->schedulable; };
  CHECK(schedulable(R"({"spec":{"placement":{}}})"));
  CHECK_FALSE(schedulable(R"({"spec":{"requiredBy":[]}})"));
  CHECK_FALSE(schedulable(R"({"spec":{"placement":{},"suspension":{"scheduling":true}}})"));
  CHECK_FALSE(schedulable(R"({"metadata":{"deletionTimestamp":"t"},"spec":{"placement":{}}})"));
  CHECK_FALSE(schedulable(R"({"metadata":{"labels":{"resourcebinding.karmada.io/permanent-id":"1"}},
                              "spec":{"placement":{}}})"));
  CHECK(schedulable(R"({"metadata":{"labels":{"resourcebinding.karmada.io/permanent-id":"1",
      "propagationpolicy.karmada.io/permanent-id":"2"}},"spec":{"placement":{}}})"));
}

// Gives its replies in order. The status 0 stands for none.
struct Script {
  Result<kube::Response> operator()(const kube::Call& call) {
    calls.push_back(call);
    REQUIRE(!replies.empty());
    const kube::Response reply = replies.front();
    replies.pop_front();
    if (reply.status == 0) return Status::Of(Status::Code::kFailed, "no reply");
    return reply;
  }

  std::deque<kube::Response> replies;
  std::vector<kube::Call> calls;
};

TEST_CASE("A write says whether it may still arrive", "[controller]") {
  using enum Written::Fate;
  struct Row {
    std::string name;
    std::vector<int> statuses;
    Written::Fate fate;
    bool placed;
    std::string told;
    std::string reason;  // That the server gives.
  };
  const auto row = GENERATE(values<Row>({
      {"both patches", {200, 200}, kDone, true, "Success"},
      {"a conflict", {409}, kOvertaken, false, ""},
      {"a conflict over the status", {200, 409, 200, 200}, kDone, true, "Success"},
      {"no status", {200, 0}, kFailed, true, ""},
      {"a quota", {403, 200}, kFailed, false, "QuotaExceeded", "QuotaExceeded"},
      {"a lack of rights", {403, 200}, kFailed, false, "SchedulerError", "Forbidden"},
      {"a refusal that cannot be told", {422, 0}, kFailed, false, ""},
      {"no reply", {0}, kUnknown, false, ""},
      {"a timeout, settled by the condition", {504, 200}, kFailed, false, "SchedulerError"},
      {"a timeout that stays open", {504, 0}, kUnknown, false, ""},
  }));
  CAPTURE(row.name);
  Script script;
  const std::string body = fmt::format(
      R"({{"metadata":{{"resourceVersion":"8","generation":2}},"reason":"{}"}})", row.reason);
  for (const int status : row.statuses) script.replies.push_back({status, body});
  const Written written =
      Perform({.binding = std::make_shared<BindingState>(BindingState{.version = 7}),
               .condition = Success({}),
               .patches_spec = true},
              std::ref(script), 0);
  CHECK(script.replies.empty());
  CHECK_THAT(script.calls[0].body, ContainsSubstring(R"("resourceVersion":"7")"));
  CHECK(written.fate == row.fate);
  CHECK(written.placed == row.placed);
  CHECK(written.told.value_or(Condition()).reason == row.told);
}

TEST_CASE("A partial placement is marked, and its generation is not acknowledged", "[controller]") {
  const kube::Response stored{200, R"({"metadata":{"resourceVersion":"8","generation":2}})"};
  Script script{.replies = {stored, stored}};
  const Written written =
      Perform({.binding = std::make_shared<BindingState>(BindingState{.generation = 1}),
               .condition = Failed("Unschedulable", "short"),
               .clusters = {{"a", 4}},
               .group = "backup",
               .changes_clusters = true,
               .patches_spec = true},
              std::ref(script), 0);
  CHECK(written.placed);
  CHECK_THAT(script.calls.at(0).body,
             ContainsSubstring(R"("placement/partial":"true")") &&
                 ContainsSubstring(R"("clusters":[{"name":"a","replicas":4}])"));
  CHECK_THAT(script.calls.at(1).body,
             ContainsSubstring(R"("schedulerObservingAffinityName":"backup")") &&
                 !ContainsSubstring("schedulerObservedGeneration") &&
                 !ContainsSubstring("lastScheduledTime"));
  CHECK(ReadBinding({}, script.calls[0].body)->partial);
}

TEST_CASE("A lease passes on by the watcher's clock, after its holder has stopped",
          "[controller]") {
  using namespace std::chrono_literals;
  const auto record = [](int version, const char* holder) {
    return kube::Response{
        200,
        fmt::format(R"({{"metadata":{{"resourceVersion":"{}"}},"spec":{{"holderIdentity":"{}",)"
                    R"("leaseDurationSeconds":20,"renewTime":"2001-01-01T00:00:00.000000Z"}}}})",
                    version, holder)};
  };
  Script script;
  Time now = Time() + 1h;
  Lease lease({.name = "lease"}, "me", std::ref(script), [&] { return now; });
  const auto attempt = [&](Duration later, std::deque<kube::Response> replies) {
    now += later;
    script.replies = std::move(replies);
    std::ignore = lease.Attempt();
    CHECK(script.replies.empty());
    return lease.held();
  };
  CHECK_FALSE(attempt(0s, {record(1, "other")}));
  CHECK_FALSE(attempt(19s, {record(2, "other")}));
  CHECK_FALSE(attempt(19s, {{404}}));
  CHECK_FALSE(attempt(1s, {record(2, "other"), {409}}));
  CHECK_FALSE(lease.lost());
  CHECK(attempt(1s, {record(3, ""), {200}}));
  CHECK(lease.time_for_call() == 12500ms);

  SECTION("it runs out before it can pass on") {
    CHECK(attempt(9s, {{0}}));
    CHECK_FALSE(attempt(1s, {}));
  }
  SECTION("another holder ends it at once") { CHECK_FALSE(attempt(1s, {record(5, "other")})); }
  CHECK(lease.lost());
  CHECK(lease.time_for_call() == 0s);
}

}  // namespace
}  // namespace placement::controller
