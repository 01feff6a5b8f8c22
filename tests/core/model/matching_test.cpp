// Label selectors, and the policies that select workloads.

#include <algorithm>
#include <string>
#include <vector>

#include "placement/model/selector.hpp"
#include "placement/testing/builders.hpp"
#include "src/core/model/policy.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

namespace placement::testing {
namespace {

using enum Operator;

LabelSelector Where(std::string key, Operator op, std::vector<std::string> values = {}) {
  return {.match_expressions = {{std::move(key), op, std::move(values)}}};
}

ResourceSelector Deployments(std::string name = "", std::optional<LabelSelector> labels = {}) {
  return {"apps/v1", "Deployment", "", std::move(name), std::move(labels)};
}

PropagationPolicy Local(std::string name, ResourceSelector selector, std::int32_t priority = 0) {
  return {"default", std::move(name), priority, {std::move(selector)}};
}

PropagationPolicy Global(std::string name, ResourceSelector selector, std::int32_t priority = 0) {
  return {"", std::move(name), priority, {std::move(selector)}};
}

Request ShopWorkload() {
  return TestRequest(1).With([](Request& request) { request.labels = {{"app", "shop"}}; });
}

TEST_CASE("A label selector holds when all of its parts do", "[model]") {
  struct Row {
    std::string name;
    LabelSelector selector;
    bool matches;
  };
  const auto row = GENERATE(values<Row>({
      {"an empty one matches", {}, true},
      {"an equal label", {.match_labels = {{"env", "prod"}}}, true},
      {"another value", {.match_labels = {{"env", "dev"}}}, false},
      {"an empty value is a value", {.match_labels = {{"blank", ""}}}, true},
      {"a missing label is not an empty one", {.match_labels = {{"tier", ""}}}, false},
      {"In with the value", Where("env", kIn, {"dev", "prod"}), true},
      {"In without it", Where("env", kIn, {"dev"}), false},
      {"In without the key", Where("tier", kIn, {""}), false},
      {"NotIn with the value", Where("env", kNotIn, {"prod"}), false},
      {"NotIn without it", Where("env", kNotIn, {"dev"}), true},
      {"NotIn without the key", Where("tier", kNotIn, {""}), true},
      {"Exists", Where("blank", kExists), true},
      {"Exists without the key", Where("tier", kExists), false},
      {"DoesNotExist", Where("tier", kDoesNotExist), true},
      {"DoesNotExist with the key", Where("blank", kDoesNotExist), false},
      {"labels hold but an expression fails", {{{"env", "prod"}}, {{"tier", kExists}}}, false},
      {"expressions hold but a label fails", {{{"env", "dev"}}, {{"env", kExists}}}, false},
  }));
  CAPTURE(row.name);
  CHECK(row.selector.Matches({{"env", "prod"}, {"blank", ""}}) == row.matches);
}

TEST_CASE("A workload gets the policy that Karmada would choose", "[model]") {
  struct Row {
    std::string name;
    std::vector<PropagationPolicy> policies;
    std::string winner;
  };
  const ResourceSelector any = Deployments();
  const ResourceSelector by_label = Deployments("", Where("app", kIn, {"shop"}));
  const ResourceSelector by_name = Deployments("web");
  const LabelSelector other_app = Where("app", kIn, {"blog"});
  std::vector<Row> rows = {
      {"there is no policy", {}, "none"},
      {"another kind", {Local("a", {"apps/v1", "StatefulSet"})}, "none"},
      {"another API version", {Local("a", {"apps/v2", "Deployment"})}, "none"},
      {"another name", {Local("a", Deployments("api"))}, "none"},
      {"other labels", {Local("a", Deployments("", other_app))}, "none"},
      {"a policy of another namespace", {{"shop", "a", 0, {any}}}, "none"},
      {"a selector of another namespace", {Global("a", {"apps/v1", "Deployment", "shop"})}, "none"},
      {"a selector of its namespace", {Global("a", {"apps/v1", "Deployment", "default"})}, "a"},
      {"a name overrules labels", {Local("a", Deployments("web", other_app))}, "a"},
      {"labels beat everything", {Local("a", any), Local("b", by_label)}, "b"},
      {"a name beats labels", {Local("a", by_label), Local("b", by_name)}, "b"},
      {"the best selector counts",
       {Local("a", by_label), {"default", "b", 0, {any, by_name}}},
       "b"},
      {"priority beats a name", {Local("a", by_name), Local("b", any, 1)}, "b"},
      {"a negative priority still selects", {Local("a", any, -5)}, "a"},
      {"ties go to the lowest name", {Local("p2", any), Local("p10", any)}, "p10"},
      {"the namespace's policy beats all", {Global("a", by_name, 9), Local("b", any, -1)}, "b"},
      {"but only if it matches", {Global("a", any), Local("b", Deployments("api"))}, "a"},
  };
  for (Row& row : rows) {
    CAPTURE(row.name);
    for (int order = 0; order < 2; ++order) {
      const PropagationPolicy* policy = MatchPolicy(row.policies, ShopWorkload());
      CHECK((policy ? policy->name : "none") == row.winner);
      std::reverse(row.policies.begin(), row.policies.end());
    }
  }
}

TEST_CASE("A policy gives a request its placement and groups", "[model]") {
  PropagationPolicy policy = Local("together", Deployments());
  policy.placement.division = Division::kAggregated;
  policy.affinity_label_key = "app";
  policy.anti_affinity_label_key = "absent";
  policy.warnings = {"from the policy"};
  Request request = ShopWorkload();
  request.warnings = {"from the workload"};

  ApplyPolicy(policy, request);

  CHECK(request.policy == "together");
  CHECK(request.placement.division == Division::kAggregated);
  CHECK(request.affinity_group == "app=shop");
  CHECK(request.anti_affinity_group == "");
  CHECK(request.warnings == std::vector<std::string>{"from the workload", "from the policy"});
}

TEST_CASE("The index of policies chooses as a look at every policy does", "[model]") {
  testing::ForEachSeed(300, [](testing::Random& random) {
    const auto one_of = [&](std::initializer_list<const char*> words) {
      return std::string(random.OneOf(words));
    };
    const auto labels = [&] {
      Labels some;
      for (auto left = random.Between(0, 2); left > 0; --left)
        some[one_of({"a", "b"})] = one_of({"x", "y"});
      return some;
    };
    std::vector<PropagationPolicy> policies(12);
    for (std::size_t i = 0; i < policies.size(); ++i) {
      policies[i] = {one_of({"", "n", "m"}), one_of({"p", "q"}) + std::to_string(i),
                     static_cast<std::int32_t>(random.Between(0, 1))};
      for (auto left = random.Between(1, 2); left > 0; --left) {
        ResourceSelector& added = policies[i].resource_selectors.emplace_back(ResourceSelector{
            "v1", one_of({"A", "B"}), one_of({"", "n", "m"}), one_of({"", "", "w", "v"})});
        if (random.Between(0, 2) > 0) added.label_selector = {labels()};
      }
    }
    const PolicyIndex index(policies);
    for (int i = 0; i < 10; ++i) {
      const Request request{
          .workload = {"v1", one_of({"A", "B"}), one_of({"", "n", "m"}), one_of({"w", "v"})},
          .labels = labels()};
      REQUIRE(index.Match(request) == MatchPolicy(policies, request));
    }
  });
}

}  // namespace
}  // namespace placement::testing
