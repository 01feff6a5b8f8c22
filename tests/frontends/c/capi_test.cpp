#include <atomic>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <utility>
#include "placement/placement.h"
#include "tests/support/catch.hpp"

namespace {

using Catch::Matchers::ContainsSubstring;

struct Outcome {
  placement_code_t code;
  std::string json;
};

template <typename Call>
Outcome Collect(const Call& call) {
  placement_reply_t* reply = nullptr;
  const placement_code_t code = call(&reply);
  size_t length = 0;
  const char* json = placement_reply_json(reply, &length);
  Outcome outcome{code, std::string(json, length)};
  placement_reply_free(reply);
  return outcome;
}

using TextCall = decltype(&placement_decide);

std::string Workload(const std::string& name, int replicas, const std::string& labels = "") {
  return "---\n{apiVersion: placement/v1, kind: PlacementRequest, metadata: {name: " + name +
         ", labels: {" + labels + "}}, spec: {replicas: " + std::to_string(replicas) + "}}\n";
}

std::string NodeWithSlots(int pods) {
  return "{apiVersion: v1, kind: Node, metadata: {name: n}, status: {allocatable: {pods: " +
         std::to_string(pods) + "}}}";
}

struct Handle {
  explicit Handle(const std::string& options = "")
      : opened(Collect([&](placement_reply_t** reply) {
          return placement_open(options.data(), options.size(), &scheduler, reply);
        })) {}
  Handle(const Handle&) = delete;
  ~Handle() { placement_close(scheduler); }

  Outcome Call(TextCall call, const std::string& text, const std::string& options = "") const {
    return Collect([&](placement_reply_t** reply) {
      return call(scheduler, text.data(), text.size(), options.data(), options.size(), reply);
    });
  }

  Outcome Ask(decltype(&placement_describe) call, const std::string& options = "") const {
    return Collect([&](placement_reply_t** reply) {
      return call(scheduler, options.data(), options.size(), reply);
    });
  }

  placement_scheduler_t* scheduler = nullptr;
  Outcome opened;
};

// The cluster a, with room for four replicas.
struct SmallFleet : Handle {
  SmallFleet() : Handle(R"({"maxBatch": 2, "reservedForSeconds": 1000})") {
    REQUIRE(Call(placement_apply, NodeWithSlots(4), R"({"cluster": "a"})").code == PLACEMENT_OK);
  }
};

TEST_CASE("Stopping a handle ends its decisions, and no other handle's", "[capi]") {
  const SmallFleet fleet;
  Handle stopped;
  placement_close(std::exchange(stopped.scheduler, placement_stoppable(fleet.scheduler)));
  CHECK_THAT(
      stopped.Call(placement_reserve, Workload("web", 1), R"({"timeoutSeconds": 3600})").json,
      ContainsSubstring("Reserved"));
  placement_stop(stopped.scheduler);
  CHECK_THAT(stopped.Call(placement_reserve, Workload("db", 3), R"({"idempotencyKey": "k"})").json,
             ContainsSubstring("DeadlineExceeded"));
  CHECK_THAT(fleet.Call(placement_decide, Workload("db", 4)).json,
             ContainsSubstring("Unschedulable"));
  CHECK_THAT(fleet.Call(placement_reserve, Workload("db", 3), R"({"idempotencyKey": "k"})").json,
             ContainsSubstring("Reserved"));
  CHECK(fleet.Call(placement_decide, Workload("db", 1), R"({"timeoutSeconds": 0})").code ==
        PLACEMENT_INVALID);
}

TEST_CASE("The C library counts capacity, keeps workloads together and finds fixes", "[capi]") {
  const SmallFleet fleet;
  CHECK_THAT(fleet.Call(placement_capacity, Workload("web", 3)).json,
             ContainsSubstring(R"("fits":4)"));
  CHECK_THAT(fleet.Call(placement_capacity, Workload("web", 3), R"({"together": true})").json,
             ContainsSubstring(R"("fits":1)"));
  CHECK_THAT(fleet
                 .Call(placement_decide_batch, Workload("web", 3) + Workload("db", 2),
                       R"({"together": true})")
                 .json,
             !ContainsSubstring(R"("Scheduled")"));
  CHECK_THAT(fleet.Call(placement_decide, Workload("web", 5), R"({"fixes": true})").json,
             ContainsSubstring("run 4 replicas in place of 5"));
}

TEST_CASE("The C library states its version", "[capi]") {
  CHECK(placement_version_number() == PLACEMENT_VERSION_NUMBER);
  CHECK(std::string(placement_version()) == PLACEMENT_PROJECT_VERSION);
  CHECK(std::to_string(PLACEMENT_VERSION_MAJOR) + '.' + std::to_string(PLACEMENT_VERSION_MINOR) +
            '.' + std::to_string(PLACEMENT_VERSION_PATCH) ==
        PLACEMENT_VERSION_STRING);
}

TEST_CASE("placement_open refuses bad options and gives no handle", "[capi]") {
  const auto [options, message] = GENERATE(table<std::string, std::string>({
      {R"({"thread": 2})", R"(did you mean \"threads\"?)"},
      {R"({"threads": 1, "threads": 2})", "threads"},
      {R"({"threads": -1})", "threads"},
      {R"({"threads": )", "options: "},
      {"[]", "an object"},
      {R"({"profile": "karmda"})", R"(did you mean \"karmada\"?)"},
      {R"({"reservedForSeconds": 0})", "reservedForSeconds"},
      {R"({"confirmedForSeconds": 1e300})", "confirmedForSeconds"},
      {R"({"maxBatch": 0})", "maxBatch"},
      {R"({"fleet": [{"path": "no-such-folder"}]})", "no-such-folder"},
      {R"({"fleet": [{"path": "-"}]})", "fleet[0].path"},
      {R"({"fleet": [{"path": ".\u0000x"}]})", "fleet[0].path"},
      {R"({"configuration": "{apiVersion: kubescheduler.config.k8s.io/v1, kind: )"
       R"(KubeSchedulerConfiguration, extenders: [{urlPrefix: 'http://extender.invalid', )"
       R"(filterVerb: filter}]}"})",
       "calls no extenders"},
  }));
  CAPTURE(options);
  const Handle handle(options);
  CHECK(handle.opened.code == PLACEMENT_INVALID);
  CHECK(handle.scheduler == nullptr);
  CHECK_THAT(handle.opened.json, ContainsSubstring(R"({"error":{"code":"Invalid","message":)"));
  CHECK_THAT(handle.opened.json, ContainsSubstring(message));
}

TEST_CASE("placement_open passes on the configuration's warnings", "[capi]") {
  const Handle handle(R"({"configuration": "{apiVersion: kubescheduler.config.k8s.io/v1, kind: )"
                      R"(KubeSchedulerConfiguration, percentageOfNodesToScore: 10}"})");
  CHECK(handle.opened.code == PLACEMENT_OK);
  CHECK_THAT(handle.opened.json, ContainsSubstring(R"({"warnings":[")"));
  CHECK_THAT(handle.opened.json, ContainsSubstring("percentageOfNodesToScore"));
}

TEST_CASE_METHOD(SmallFleet, "Every C call checks its pointers and options", "[capi]") {
  const std::string before = Ask(placement_describe).json;
  for (const TextCall call :
       {placement_apply, placement_delete, placement_replace, placement_decide,
        placement_decide_batch, placement_reserve, placement_reserve_batch, placement_find,
        placement_confirm, placement_release, placement_allow, placement_reject}) {
    CHECK(call(nullptr, "", 0, "", 0, nullptr) == PLACEMENT_INVALID);
    CHECK(call(scheduler, nullptr, 1, nullptr, 0, nullptr) == PLACEMENT_INVALID);
    CHECK(call(scheduler, nullptr, 0, nullptr, 1, nullptr) == PLACEMENT_INVALID);
    CHECK(call(scheduler, "", static_cast<size_t>(-1), "", 0, nullptr) == PLACEMENT_INVALID);
    CHECK(Call(call, std::string("{\"a\": \xff\0", 8)).code == PLACEMENT_INVALID);
    CHECK_THAT(Call(call, R"({"request": {"kind": "K", "name": "n"}})", R"({"nope": 1})").json,
               ContainsSubstring("nope"));
  }
  for (const auto call :
       {placement_describe, placement_waiting, placement_rebuild, placement_reservations}) {
    CHECK(call(nullptr, nullptr, 0, nullptr) == PLACEMENT_INVALID);
    CHECK(call(scheduler, nullptr, 0, nullptr) == PLACEMENT_OK);
    CHECK(Ask(call, R"({"nope": 1})").code == PLACEMENT_INVALID);
  }
  CHECK(placement_open(nullptr, 0, nullptr, nullptr) == PLACEMENT_INVALID);
  CHECK(std::string(placement_reply_json(nullptr, nullptr)) == "");
  placement_reply_free(nullptr);
  CHECK(Ask(placement_describe).json == before);
}

TEST_CASE_METHOD(SmallFleet, "The C API keeps the limits of files", "[capi]") {
  const std::string before = Ask(placement_describe).json;
  for (const TextCall call : {placement_apply, placement_decide, placement_reserve_batch}) {
    CHECK_THAT(Call(call, "a: " + std::string(1000, '[')).json, ContainsSubstring("100 levels"));
    CHECK_THAT(Call(call, "{\"" + std::string(17 << 20, 'x')).json, ContainsSubstring("16 MiB"));
  }
  CHECK_THAT(Call(placement_reserve, Workload("web", 1'000'001)).json,
             ContainsSubstring("from 0 to 1000000"));
  CHECK(Ask(placement_describe).json == before);
}

TEST_CASE_METHOD(SmallFleet, "The C API reads only the given length", "[capi]") {
  const std::string text = Workload("web", 1) + "]]]";
  CHECK(placement_decide(scheduler, text.data(), text.size() - 3, "{}]]]", 2, nullptr) ==
        PLACEMENT_OK);
}

TEST_CASE_METHOD(SmallFleet, "A decision names its reservation in later C calls", "[capi]") {
  const std::string decision =
      Call(placement_reserve, Workload("web", 3, "placement/approval: required")).json;
  CHECK_THAT(Ask(placement_waiting).json, ContainsSubstring(R"("pendingPlugins":["Approval"])"));
  CHECK(Call(placement_confirm, decision).code == PLACEMENT_CONFLICT);
  CHECK(Call(placement_allow, decision, R"({"plugin": "Other"})").code == PLACEMENT_CONFLICT);

  SECTION("allowed") {
    CHECK_THAT(Call(placement_allow, decision).json, ContainsSubstring(R"("phase":"Reserved")"));
    CHECK_THAT(Call(placement_confirm, decision).json, ContainsSubstring(R"("phase":"Confirmed")"));
    CHECK_THAT(Call(placement_decide, Workload("more", 2)).json,
               ContainsSubstring("Unschedulable"));
    CHECK(Call(placement_release, decision).json == R"({"released":true})");
    CHECK(Call(placement_find, decision).code == PLACEMENT_NOT_FOUND);
  }
  SECTION("rejected") {
    CHECK_THAT(Call(placement_reject, decision, R"({"message": "not today"})").json,
               ContainsSubstring("not today"));
  }
  CHECK_THAT(Call(placement_decide, Workload("more", 4)).json, ContainsSubstring(R"("Scheduled")"));
}

TEST_CASE_METHOD(SmallFleet, "The C API's batches take their own options", "[capi]") {
  const std::string both = Workload("one", 3) + Workload("two", 3);
  CHECK(Call(placement_decide, both).code == PLACEMENT_INVALID);
  CHECK(Call(placement_decide_batch, both + Workload("three", 1)).code == PLACEMENT_TOO_LARGE);
  CHECK_THAT(Call(placement_decide_batch, both).json, ContainsSubstring("Unschedulable"));
  CHECK_THAT(Call(placement_decide_batch, both, R"({"independent": true})").json,
             !ContainsSubstring("Unschedulable") && ContainsSubstring("Scheduled"));
  CHECK_THAT(Call(placement_reserve_batch, both, R"({"gang": true})").json,
             !ContainsSubstring("Reserved") && ContainsSubstring("Failed"));
  CHECK(Call(placement_reserve, Workload("one", 1), R"({"gang": true})").code == PLACEMENT_INVALID);

  const std::string key = R"({"idempotencyKey": "k"})";
  const std::string first = Call(placement_reserve_batch, both, key).json;
  CHECK_THAT(first, ContainsSubstring("Reserved"));
  CHECK(Call(placement_reserve_batch, both, key).json == first);
  CHECK(Call(placement_reserve_batch, Workload("one", 1), key).code == PLACEMENT_CONFLICT);
}

TEST_CASE_METHOD(SmallFleet, "The C API replaces a cluster's nodes", "[capi]") {
  CHECK_THAT(Call(placement_replace, "[]", R"({"cluster": "a"})").json, ContainsSubstring("kind"));
  CHECK(Call(placement_replace, "[]", R"({"cluster": "a", "kind": "Node"})").json ==
        R"({"snapshot":3,"objects":0,"deleted":1})");
}

TEST_CASE_METHOD(SmallFleet, "The C API reserves a partial placement if asked to", "[capi]") {
  const std::string binding =
      "{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding, metadata: {name: b}, spec: {"
      "resource: {kind: Deployment, name: web}, replicas: 9, clusters: [{name: a, replicas: 1}]}}";
  CHECK_THAT(Call(placement_reserve, binding).json,
             ContainsSubstring(R"("partial":)") && ContainsSubstring(R"("phase":"Failed")"));
  const std::string decision = Call(placement_reserve, binding, R"({"reservePartial": true})").json;
  CHECK_THAT(Call(placement_confirm, decision).json, ContainsSubstring(R"("phase":"Confirmed")"));
  CHECK_THAT(Ask(placement_reservations).json,
             ContainsSubstring(R"("held":[{"name":"a","replicas":4}])"));
}

TEST_CASE("placement_whatif answers, stops when told, and lets no exception out", "[capi]") {
  const Handle handle(R"({"fleet": [{"path": ")" PLACEMENT_SOURCE_DIR
                      R"(/samples/outage/fleet"}]})");
  const auto ask = [&](int (*go_on)(void*), void* context) {
    const std::string options = R"({"lose": ["region=us"]})";
    return Collect([&](placement_reply_t** reply) {
      return placement_whatif(handle.scheduler, nullptr, 0, options.data(), options.size(), go_on,
                              context, reply);
    });
  };
  const auto obey = [](void* context) { return *static_cast<int*>(context); };
  int yes = 1;
  int no = 0;
  CHECK_THAT(ask(nullptr, nullptr).json, ContainsSubstring(R"({"fits":false,"bindings":[{)"));
  CHECK(ask(obey, &yes).code == PLACEMENT_OK);
  CHECK(ask(obey, &no).code == PLACEMENT_CANCELLED);
  const Outcome thrown = ask([](void*) -> int { throw std::runtime_error("oops"); }, nullptr);
  CHECK(thrown.code == PLACEMENT_INTERNAL);
  CHECK(thrown.json == R"({"error":{"code":"Internal","message":"oops"}})");
}

TEST_CASE_METHOD(SmallFleet, "Threads of a C program never get the same room", "[capi]") {
  constexpr int kSlots = 100;
  REQUIRE(Call(placement_apply, NodeWithSlots(kSlots)).code == PLACEMENT_OK);
  std::atomic<int> confirmed = 0;
  std::atomic<int> errors = 0;
  std::vector<std::thread> threads(8);
  std::atomic<int> next = 0;
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (int i = next++; i < 3 * kSlots; i = next++) {
        const Outcome decision = Call(placement_reserve, Workload("w" + std::to_string(i), 1));
        if (Call(placement_confirm, decision.json).code == PLACEMENT_OK) ++confirmed;
        if (decision.code != PLACEMENT_OK) ++errors;
        if (Call(placement_apply, NodeWithSlots(kSlots)).code != PLACEMENT_OK) ++errors;
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(confirmed == kSlots);
  CHECK(errors == 0);
}

}  // namespace
