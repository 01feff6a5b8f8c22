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

}  // namespace
}  // namespace placement::controller
