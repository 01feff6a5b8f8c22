#include "src/frontends/session/session.hpp"

#include <fmt/format.h>

#include <thread>

#include "placement/testing/fake_host.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using frontend::Reply;
using frontend::Session;

std::string NodeText(const std::string& name, const std::string& pods) {
  return fmt::format(
      "---\n{{apiVersion: v1, kind: Node, metadata: {{name: {}}}, status: {{allocatable: {{pods: "
      "{}}}}}}}\n",
      name, pods);
}

std::string RequestText(const std::string& name, int replicas, const std::string& labels = "") {
  return fmt::format(
      "---\n{{apiVersion: placement/v1, kind: PlacementRequest, metadata: {{name: {}, labels: "
      "{{{}}}}}, spec: {{replicas: {}}}}}\n",
      name, labels, replicas);
}

frontend::ReservationRef RefOf(const std::string& name) {
  return {{"", "PlacementRequest", "default", name}};
}

frontend::ReservationRef RefIn(const Reply& reply) {
  return *frontend::ReadReservationRef(reply.json);
}

constexpr const char* kBindingText =
    "{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding, metadata: {name: "
    "web-deployment},"
    " spec: {resource: {kind: Deployment, name: web}, replicas: 2, clusters: [{name: a, replicas: "
    "1}]}}";

// The cluster a, with room for four replicas.
struct SessionRig {
  SessionRig() {
    REQUIRE(session->Apply(NodeText("n", "4"), "a").json == R"({"snapshot":2,"objects":1})");
  }

  [[nodiscard]] int Room() const {
    int room = 0;
    while (session->Decide(RequestText("probe", room + 1)).scheduled == 1) ++room;
    return room;
  }

  // The session's own thread may be the one that ends a reservation, and Tick does not wait for it.
  void LetReservationsExpire() const {
    clock->Advance(std::chrono::seconds(31));
    Scheduler& scheduler = session->scheduler();
    scheduler.Tick();
    const Deadline patience = Deadline::After(std::chrono::seconds(30));
    while (!scheduler.ListReservations().empty() || Room() < 4) REQUIRE_FALSE(patience.passed());
  }

  std::shared_ptr<FakeClock> clock = std::make_shared<FakeClock>();
  std::unique_ptr<Session> session = *Session::Create({.max_batch = 3, .clock = clock});
};

TEST_CASE_METHOD(SessionRig, "An update goes by what the fleet has, and is whole or nothing",
                 "[api]") {
  REQUIRE(session
              ->Apply("{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: "
                      "a}, spec: {region: eu}}")
              .ok());
  REQUIRE(session->Apply(NodeText("m", "1")).ok());
  REQUIRE(session->Apply(NodeText("o", "1"), "a").ok());
  CHECK(session->scheduler().cache().GetSnapshot().FindCluster("a")->object().region == "eu");
  CHECK(Room() == 6);

  const std::string before = session->DescribeFleet().json;
  std::string many;
  for (int i = 0; i < 2000; ++i) many += NodeText("x" + std::to_string(i), "1");
  CHECK_THAT(session->Apply(many + NodeText("bad", "-1"), "a").message,
             ContainsSubstring("Node bad: status.allocatable.pods"));
  CHECK_FALSE(session
                  ->Apply(many + "---\n{apiVersion: placement/v1, kind: NodeGroup, metadata: "
                                 "{name: g}, spec: {minSize: 3, maxSize: 1}}",
                          "a")
                  .ok());
  CHECK_THAT(session->Delete(NodeText("m", "1") + "---\n{apiVersion: v1, kind: Node}").message,
             Catch::Matchers::ContainsSubstring("input:4: Node: metadata: is required"));
  CHECK(session->DescribeFleet().json == before);

  CHECK(session->Delete(NodeText("m", "1") + NodeText("unknown", "1")).ok());
  CHECK(Room() == 5);
  CHECK_THAT(session->Delete("{apiVersion: v1, kind: Service, metadata: {name: s}}").json,
             ContainsSubstring("skipped 1 object"));
  CHECK(session->Apply(NodeText("n", "1"), "b").code == Reply::Code::kInvalid);
  REQUIRE(
      session
          ->Apply(
              "{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: b}}\n" +
                  NodeText("n", "1"),
              "b")
          .ok());
  CHECK_THAT(session->Apply(NodeText("p", "1")).message, ContainsSubstring("any of 2 clusters"));
  CHECK(
      session
          ->Delete("{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: a}}")
          .ok());
  CHECK(Room() == 1);
}

TEST_CASE_METHOD(SessionRig, "Classes and bindings last from one update to the next", "[api]") {
  const std::string high =
      "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 9}";
  const std::string pod =
      "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {priorityClassName: high}}";
  REQUIRE(session->Apply(high).ok());
  REQUIRE(session->Apply(kBindingText).ok());
  CHECK_THAT(session->Decide(pod).json, !ContainsSubstring("warnings"));
  CHECK_THAT(session->WhatIf("", {.lose = {"a"}}).json,
             ContainsSubstring(R"({"fits":false,"bindings":[{"request")"));
  REQUIRE(session->Delete(high).ok());
  REQUIRE(session
              ->Delete("{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding, metadata: "
                       "{name: web-deployment}}")
              .ok());
  CHECK_THAT(session->Decide(pod).json, ContainsSubstring("the cluster has no such class"));
  CHECK_THAT(session->WhatIf("", {.lose = {"a"}}).json,
             ContainsSubstring(R"({"fits":true,"bindings":[],"scenarios":[)"));
}

TEST_CASE_METHOD(SessionRig, "A call holds one request, or a batch within the limit", "[api]") {
  const std::string two = RequestText("one", 3) + RequestText("two", 3);
  CHECK_THAT(session->Decide(two).message, ContainsSubstring("holds 2 requests"));
  CHECK(session->Decide("").code == Reply::Code::kInvalid);
  CHECK(session->Reserve("", {.batch = true}).json == R"({"decisions":[]})");
  CHECK(session->Decide(two, {.batch = true}).unschedulable == 1);
  CHECK(session->Decide(two, {.batch = true, .independent = true}).scheduled == 2);
  CHECK(session->Reserve(two, {.batch = true, .gang = true}).unschedulable == 2);
  CHECK(session->Reserve(two + RequestText("x", 1) + RequestText("y", 1), {.batch = true}).code ==
        Reply::Code::kTooLarge);
  CHECK(session->Reserve(RequestText("x", 1) + RequestText("y", -1), {.batch = true}).code ==
        Reply::Code::kInvalid);
  CHECK(Room() == 4);
}

TEST_CASE_METHOD(SessionRig, "A reservation is followed up by its decision's name", "[api]") {
  const frontend::ReservationRef binding{{"", "ResourceBinding", "default", "web-deployment"}};
  CHECK(session->Confirm(binding).code == Reply::Code::kNotFound);
  CHECK_THAT(session->Reserve(kBindingText).json, ContainsSubstring(R"("phase":"Reserved"})"));
  CHECK(Room() == 3);
  CHECK_THAT(session->Confirm(binding).json,
             ContainsSubstring(R"("phase":"Confirmed","expiresInSeconds":300})"));
  CHECK(session->Release(binding).json == R"({"released":true})");
  CHECK(session->Release(binding).json == R"({"released":false})");
  CHECK(Room() == 4);

  REQUIRE(session->Reserve(kBindingText).ok());
  LetReservationsExpire();
  CHECK_THAT(session->Find(binding).json, ContainsSubstring(R"("phase":"Ended")"));
  CHECK(session->Confirm(binding).code == Reply::Code::kConflict);
  CHECK(Room() == 4);
}

TEST_CASE_METHOD(SessionRig, "A retried request reserves once", "[api]") {
  const frontend::CallOptions call{.idempotency_key = GENERATE("", "key")};
  std::vector<Reply> replies(4);
  {
    std::vector<std::jthread> callers;
    callers.reserve(replies.size());
    for (Reply& reply : replies)
      callers.emplace_back([&] { reply = session->Reserve(RequestText("web", 3), call); });
  }
  for (const Reply& reply : replies)
    CHECK_THAT(reply.json, ContainsSubstring(R"("phase":"Reserved")"));
  CHECK(Room() == 1);
  if (call.idempotency_key.empty()) return;
  CHECK(session->Reserve(RequestText("web", 3), call).json == replies.front().json);
  session->Release(RefOf("web"));
  CHECK_THAT(session->Reserve(RequestText("web", 3), call).json,
             ContainsSubstring(R"("phase":"Ended")"));
  CHECK(session->Reserve(RequestText("web", 2), call).code == Reply::Code::kConflict);
  CHECK(Room() == 4);
}

TEST_CASE_METHOD(SessionRig, "A request that asks for approval waits for it", "[api]") {
  const std::string label = "placement/approval: required";
  REQUIRE(
      session->Reserve(RequestText("yes", 1, label) + RequestText("no", 2, label), {.batch = true})
          .scheduled == 2);
  CHECK(Room() == 1);
  CHECK_THAT(session->ListWaiting().json,
             ContainsSubstring(R"("phase":"Waiting","pendingPlugins":["Approval"])"));
  CHECK(session->Confirm(RefOf("yes")).code == Reply::Code::kConflict);
  CHECK(session->Allow(RefOf("yes"), "Other").code == Reply::Code::kConflict);
  CHECK_THAT(session->Allow(RefOf("yes")).json, ContainsSubstring(R"("phase":"Reserved")"));
  CHECK_THAT(session->Reject(RefOf("no"), "not today").json,
             ContainsSubstring("not today") && ContainsSubstring(R"("phase":"Failed")"));
  CHECK(session->Allow(RefOf("no")).code == Reply::Code::kConflict);
  CHECK(session->ListWaiting().json == R"({"decisions":[]})");
  CHECK(Room() == 3);
  CHECK(session->Reserve(RequestText("typo", 1, "placement/approval: requierd")).unschedulable ==
        1);
}

TEST_CASE_METHOD(SessionRig, "A retry says what has become of its reservation", "[api]") {
  const frontend::CallOptions call{.batch = GENERATE(false, true), .idempotency_key = "key"};
  const std::string web = RequestText("web", 3, "placement/approval: required");
  REQUIRE(session->Reserve(web, call).scheduled == 1);
  std::string phase = "Ended";
  SECTION("rejected") {
    session->Reject(RefOf("web"));
    phase = "Failed";
  }
  SECTION("confirmed") {
    session->Allow(RefOf("web"));
    session->Confirm(RefOf("web"));
    phase = "Confirmed";
  }
  SECTION("expired, and its room is another's") {
    session->Allow(RefOf("web"));
    LetReservationsExpire();
    REQUIRE(session->Reserve(RequestText("other", 4)).scheduled == 1);
  }
  SECTION("replaced") { session->Reserve(RequestText("web", 1)); }
  CHECK_THAT(session->Reserve(web, call).json, ContainsSubstring(R"("phase":")" + phase));
}

TEST_CASE_METHOD(SessionRig, "An old decision does not act on a newer reservation", "[api]") {
  const frontend::ReservationRef old = RefIn(session->Reserve(RequestText("web", 1)));
  const frontend::ReservationRef failed = RefIn(session->Reserve(RequestText("web", 9)));
  const frontend::ReservationRef elsewhere =
      RefIn(SessionRig().session->Reserve(RequestText("web", 1)));
  CHECK(session->Release(elsewhere).json == R"({"released":false})");
  const Reply latest = session->Reserve(RequestText("web", 3, "placement/approval: required"));
  for (const frontend::ReservationRef& stale : {old, failed}) {
    CHECK(session->Find(stale).code == Reply::Code::kNotFound);
    CHECK(session->Allow(stale).code == Reply::Code::kConflict);
    CHECK(session->Reject(stale).code == Reply::Code::kConflict);
    CHECK(session->Release(stale).json == R"({"released":false})");
  }
  REQUIRE(session->Allow(RefIn(latest)).ok());
  CHECK(session->Confirm(old).code == Reply::Code::kConflict);
  CHECK(Room() == 1);
  CHECK(session->Release(RefIn(latest)).json == R"({"released":true})");
}

TEST_CASE_METHOD(SessionRig, "Rebuilt reservations are listed, and either name releases one",
                 "[api]") {
  REQUIRE(session->Apply(kBindingText).ok());
  if (GENERATE(true, false)) {
    REQUIRE(session->Rebuild().ok());
  } else {
    REQUIRE(session->Reserve(kBindingText).scheduled == 1);
  }
  CHECK_THAT(session->ListReservations().json,
             ContainsSubstring(R"("held":[{"name":"a","replicas":1}])") &&
                 ContainsSubstring(R"("workload":{"kind":"Deployment","namespace":"default")"));
  const ObjectRef name = GENERATE(ObjectRef{"", "Deployment", "default", "web"},
                                  ObjectRef{"", "ResourceBinding", "default", "web-deployment"});
  CHECK(session->Release({name}).json == R"({"released":true})");
  CHECK(session->ListReservations().json == R"({"reservations":[]})");
}

}  // namespace
}  // namespace placement::testing
