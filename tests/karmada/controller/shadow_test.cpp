#include "src/karmada/controller/shadow.hpp"

#include "placement/testing/builders.hpp"
#include "tests/support/catch.hpp"

namespace placement::controller {
namespace {

TEST_CASE("A shadow counts each replica once", "[controller]") {
  using Catch::Matchers::ContainsSubstring;
  const Engine engine = *Engine::Create();
  Cache cache(engine.cache_options());
  REQUIRE(cache.Apply({testing::TestCluster("a"), testing::TestNode("a", "n")}).ok());
  Shadow shadow(engine, {});
  shadow.Begin();
  const bool sees_question = GENERATE(true, false);
  const auto answer = [&](const std::string& name) {
    Request request = testing::TestRequest(3).Named(name).PodLabel("app", name);
    BindingState state{.ref = {.name = name}, .generation = 1, .schedulable = true};
    const auto show = [&] {
      shadow.Observe(
          {state.ref, std::make_shared<BindingState>(state), std::make_shared<Request>(request)},
          {});
    };
    if (sees_question) show();
    request.previous = {{"a", 3}};
    state.observed_generation = state.generation = 2;
    state.scheduled = Condition{.holds = true};
    show();
    return shadow.Compare(cache.GetSnapshot(), {});
  };
  const int arrived = GENERATE(0, 2, 3);
  CAPTURE(sees_question, arrived);
  for (int i = 0; i < arrived; ++i) {
    REQUIRE(cache
                .Apply(testing::TestPod("a", std::to_string(i))
                           .On("n")
                           .Label("app", "web")
                           .Requests({{"cpu", "1"}}))
                .ok());
  }
  CHECK(answer("web").empty());
  const std::vector<std::string> lines = answer("more");
  REQUIRE(lines.size() == 1);
  CHECK_THAT(lines[0], ContainsSubstring(R"("theirs":[{"name":"a","replicas":3}],"ours":[])"));
  CHECK_THAT(lines[0], ContainsSubstring("it adds 3 replicas to a, which has room for 1"));
  CHECK(shadow.compared() == 2);
}

// A shadow that hears of each binding only once Karmada has answered it.
struct LateShadow {
  explicit LateShadow(const ChangeBatch& fleet) {
    shadow.Begin();
    Pass(fleet);
  }

  void Pass(const ChangeBatch& changes) {
    REQUIRE(cache.Apply(changes).ok());
    REQUIRE(shadow.Compare(cache.GetSnapshot(), now += std::chrono::seconds(1)).empty());
  }
  std::vector<std::string> Hear(const Request& request, bool succeeds = true) {
    ++generation;
    const BindingState state{.ref = {.name = request.workload.name},
                             .generation = generation,
                             .schedulable = true,
                             .observed_generation = generation,
                             .scheduled = Condition{.holds = succeeds}};
    shadow.Observe(
        {state.ref, std::make_shared<BindingState>(state), std::make_shared<Request>(request)},
        now);
    return shadow.Compare(cache.GetSnapshot(), now);
  }

  const Engine engine = *Engine::Create();
  Cache cache{engine.cache_options()};
  Shadow shadow{engine, {}};
  Time now;
  std::int64_t generation = 0;
};

Request AppliedOnA(const std::string& name, int replicas) {
  return testing::TestRequest(replicas)
      .Named(name)
      .PodLabel("app", name)
      .Previous({{"a", replicas}})
      .With([&](Request& it) {
        it.applied_on = {"a"};
        it.statuses = {{"a", replicas, replicas}};
      });
}

TEST_CASE("A shadow judges an answer whose pods have arrived before it", "[controller]") {
  LateShadow late({testing::TestCluster("a"), testing::TestNode("a", "n")});
  for (int i = 0; i < 4; ++i)
    late.Pass({testing::TestPod("a", std::to_string(i))
                   .On("n")
                   .Label("app", "web")
                   .Requests({{"cpu", "1"}})});
  CHECK_THAT(late.Hear(AppliedOnA("web", 5)).at(0),
             Catch::Matchers::ContainsSubstring("has room for 4"));
}

TEST_CASE("A shadow holds what is applied until the summary shows it", "[controller]") {
  LateShadow late({testing::TestCluster("a").Room(4)});
  CHECK(late.Hear(AppliedOnA("web", 3)).empty());
  if (GENERATE(false, true))
    late.Pass({testing::TestCluster("a").Room(4).Allocated({{"cpu", "3"}})});
  CHECK_THAT(late.Hear(AppliedOnA("more", 2)).at(0),
             Catch::Matchers::ContainsSubstring("has room for 1"));
}

TEST_CASE("A shadow blames no scheduler for an eviction", "[controller]") {
  LateShadow late({testing::TestCluster("a").Room(4)});
  Request web = AppliedOnA("web", 3);
  CHECK(late.Hear(web).empty());
  web.previous.clear();
  web.evicting_from = {"a"};
  CHECK(late.Hear(web, /*succeeds=*/false).empty());
  CHECK(late.shadow.compared() == 2);
}

}  // namespace
}  // namespace placement::controller
