#include "placement/plugin/node_plugin.hpp"
#include "placement/plugin_args.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/errors.hpp"

namespace placement::testing {

namespace {

using Catch::Matchers::ContainsSubstring;

TEST_CASE("A status can be taken apart", "[status]") {
  const Status status =
      Status::Invalid("cpu", "is negative").Under("allocatable").In("Node n1").In("fleet.yaml");
  CHECK(status.place() == "fleet.yaml: Node n1");
  CHECK(status.field() == "allocatable.cpu");
  CHECK(status.message() == "is negative");
  CHECK(ToString(status.code()) == "Invalid");
  CHECK(Status().message().empty());
}

TEST_CASE("Reading the value of a failed result throws its message", "[status]") {
  const Result<Engine> engine = Engine::Create({.threads = -1});
  CHECK_THROWS_WITH(*engine, ContainsSubstring("threads: "));
  CHECK_THROWS_AS(engine->cache_options(), std::bad_optional_access);
}

TEST_CASE("An unknown cluster is not found", "[status]") {
  const Fixture fleet(DefaultProfile(), {TestCluster("a")});
  CHECK(fleet.engine().AssessNodes(fleet.GetSnapshot(), TestRequest(1), "b").status().code() ==
        Status::Code::kNotFound);
}

TEST_CASE("A cache that was not made for the engine is refused, even without nodes", "[status]") {
  Cache cache({});
  REQUIRE(cache.Apply(TestCluster("a").Room(4)).ok());
  const Decision decision = Engine::Create()->Decide(cache.GetSnapshot(), TestRequest(1));
  REQUIRE(Shares(decision) == "InvalidRequest");
  CHECK_THAT(decision.failure->message,
             ContainsSubstring("make it with the engine's cache_options()"));
}

}  // namespace

}  // namespace placement::testing
