// Quantities, and what a pod's add up to.

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "placement/model/pod.hpp"
#include "placement/model/quantity.hpp"
#include "placement/testing/builders.hpp"
#include "src/core/model/pod_resources.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

Container Cpu(const std::string& amount) { return {.requests = Resources({{"cpu", amount}})}; }

Container Sidecar(const std::string& cpu) {
  return {.requests = Resources({{"cpu", cpu}}), .sidecar = true};
}

Container Bounded(const Amounts& requests, const Amounts& limits) {
  return {.requests = Resources(requests), .limits = Resources(limits)};
}

std::int64_t AmountIn(const ResourceList& list, std::string_view resource) {
  const auto found = list.find(resource);
  return found == list.end() ? 0 : found->second.AmountOf(resource);
}

TEST_CASE("Quantities are read exactly and rounded up", "[model]") {
  struct Row {
    std::string name, text;
    std::int64_t millis, units;
  };
  const auto row = GENERATE(values<Row>({
      {"zero", "0", 0, 0},
      {"a whole number", "3", 3000, 3},
      {"a plus sign", "+1", 1000, 1},
      {"leading zeros", "007", 7000, 7},
      {"no digit before the point", ".25", 250, 1},
      {"no digit after the point", "2.", 2000, 2},
      {"milli", "1500m", 1500, 2},
      {"micro rounds up", "1001u", 2, 1},
      {"nano rounds up", "1n", 1, 1},
      {"kilo", "2k", 2'000'000, 2000},
      {"mega", "1.5M", 1'500'000'000, 1'500'000},
      {"peta", "1P", 1'000'000'000'000'000'000, 1'000'000'000'000'000},
      {"kibi", "1Ki", 1'024'000, 1024},
      {"a tenth of a gibibyte", "0.1Gi", 107'374'182'400, 107'374'183},
      {"an exponent", "1e3", 1'000'000, 1000},
      {"E before digits is an exponent", "1E9", 1'000'000'000'000, 1'000'000'000},
      {"a negative exponent", "5e-1", 500, 1},
      {"a tiny amount is not zero", "1e-100", 1, 1},
      {"a far digit still rounds up", "1.00000000000000000000000000000000000000000001", 1001, 2},
      {"far zeros do not", "1.00000000000000000000000000000000000000000000", 1000, 1},
      {"a long fraction before a binary suffix", "0.0009765625000000000000001Ki", 1001, 2},
      {"E alone is exa, and millis saturate", "1E", INT64_MAX, 1'000'000'000'000'000'000},
      {"exbi", "7Ei", INT64_MAX, std::int64_t{7} << 60},
      {"the largest", "9223372036854775807", INT64_MAX, INT64_MAX},
  }));
  CAPTURE(row.name);
  const Quantity quantity = ParseQuantity(row.text);
  CHECK(quantity.millis() == row.millis);
  CHECK(quantity.units() == row.units);
  CHECK(quantity.AmountOf(kCpu) == row.millis);
  CHECK(quantity.AmountOf(kMemory) == row.units);
}

TEST_CASE("What is not a quantity is refused and quoted", "[model]") {
  const std::string text = GENERATE("", ".", "+", "Mi", "2GB", "1K", "1ki", "1 Gi", " 1", "1e",
                                    "1e1.5", "1e3Mi", "1.2.3", "0x10", "NaN", "-1", "-1m", "8Ei",
                                    "10E", "9223372036854775808", "1e99999999999");
  CAPTURE(text);
  const Result<Quantity> quantity = Quantity::Parse(text);
  REQUIRE_FALSE(quantity.ok());
  CHECK_THAT(quantity.status().ToString(), ContainsSubstring('"' + text + '"'));
}

TEST_CASE("Every spelling of an amount gives the same quantity", "[model][property]") {
  ForEachSeed(500, [](Random& random) {
    const auto millis = random.Between<std::int64_t>(0, 1'000'000'000'000);
    for (const std::string& text :
         {fmt::format("{}m", millis), fmt::format("{}000u", millis), fmt::format("{}e-3", millis),
          fmt::format("{}.{:03}", millis / 1000, millis % 1000),
          fmt::format("{}.{:06}k", millis / 1'000'000, millis % 1'000'000)}) {
      CAPTURE(text);
      REQUIRE(ParseQuantity(text).millis() == millis);
    }
    const std::int64_t whole = millis / 1000;
    REQUIRE(ParseQuantity(fmt::format("{}.{:03}Mi", whole, millis % 1000)).millis() == millis
                                                                                           << 20);
  });
}

TEST_CASE("A sum beyond 64 bits saturates and keeps its order", "[model]") {
  const Quantity largest = Quantity::FromUnits(INT64_MAX);
  CHECK((largest + largest).units() == INT64_MAX);
  CHECK(largest + Quantity::FromMillis(1) > largest);
}

TEST_CASE("A pod's effective request follows Kubernetes' formula", "[model]") {
  struct Row {
    std::string name;
    PodSpec spec;
    std::int64_t millicpu;
  };
  const auto row = GENERATE(values<Row>({
      {"no containers ask for nothing", {}, 0},
      {"containers add up", {.containers = {Cpu("1"), Cpu("250m")}}, 1250},
      {"the largest init container can decide",
       {.containers = {Cpu("1")}, .init_containers = {Cpu("2"), Cpu("3")}},
       3000},
      {"a small init container is free",
       {.containers = {Cpu("1")}, .init_containers = {Cpu("500m")}},
       1000},
      {"a sidecar runs beside the containers",
       {.containers = {Cpu("1")}, .init_containers = {Sidecar("500m")}},
       1500},
      {"a sidecar runs beside later init containers",
       {.containers = {Cpu("1")}, .init_containers = {Sidecar("500m"), Cpu("2")}},
       2500},
      {"but not beside earlier ones",
       {.containers = {Cpu("1")}, .init_containers = {Cpu("2"), Sidecar("500m")}},
       2000},
      {"overhead comes on top",
       {.init_containers = {Cpu("2")}, .overhead = Resources({{"cpu", "100m"}})},
       2100},
      {"a limit stands in for a request", {.containers = {Bounded({}, {{"cpu", "2"}})}}, 2000},
      {"an explicit zero stays", {.containers = {Bounded({{"cpu", "0"}}, {{"cpu", "2"}})}}, 0},
      {"a pod-level request replaces the containers'",
       {.containers = {Cpu("1")},
        .overhead = Resources({{"cpu", "100m"}}),
        .requests = Resources({{"cpu", "3"}})},
       3100},
      {"but only for the resources that it names",
       {.containers = {Cpu("1")}, .requests = Resources({{"memory", "1Gi"}})},
       1000},
  }));
  CAPTURE(row.name);
  CHECK(AmountIn(EffectiveRequests(row.spec), kCpu) == row.millicpu);
}

TEST_CASE("Only a pod's total is rounded", "[model]") {
  const Container tenth = Bounded({{"memory", "0.1Gi"}}, {});
  CHECK(AmountIn(EffectiveRequests({.containers = {tenth, tenth}}), kMemory) == 214'748'365);
}

TEST_CASE("Effective limits ignore requests", "[model]") {
  const PodSpec spec{.containers = {Bounded({{"cpu", "1"}, {"memory", "1Ki"}}, {{"cpu", "2"}}),
                                    Bounded({}, {{"cpu", "3"}})},
                     .init_containers = {Bounded({}, {{"cpu", "4"}})}};
  CHECK(AmountIn(EffectiveLimits(spec), kCpu) == 5000);
  CHECK(AmountIn(EffectiveLimits(spec), kMemory) == 0);
}

TEST_CASE("The effective request is the peak of the pod's life", "[model][property]") {
  ForEachSeed(300, [](Random& random) {
    PodSpec spec;
    std::int64_t running = 0;
    std::int64_t peak = 0;
    const auto start = [&](std::vector<Container>& containers, bool stays) {
      const std::int64_t millicpu = random.Between(0, 2000);
      Container& container = containers.emplace_back();
      (random.Percent(70) ? container.requests : container.limits)["cpu"] =
          Quantity::FromMillis(millicpu);
      container.sidecar = stays && &containers == &spec.init_containers;
      peak = std::max(peak, running + millicpu);
      if (stays) running += millicpu;
    };
    for (int left = random.Between(0, 5); left > 0; --left) {
      start(spec.init_containers, random.Percent(40));
    }
    for (int left = random.Between(1, 3); left > 0; --left) start(spec.containers, true);
    REQUIRE(AmountIn(EffectiveRequests(spec), kCpu) == peak);
  });
}

TEST_CASE("A pod's QoS class follows its cpu and memory", "[model]") {
  struct Row {
    std::string name;
    PodSpec spec;
    QosClass qos;
  };
  const Amounts both = {{"cpu", "1"}, {"memory", "1Gi"}};
  const Container firm = Bounded(both, both);
  using enum QosClass;
  const std::vector<Row> rows = {
      {"nothing asked", {.containers = {Container{}}}, kBestEffort},
      {"zero asked", {.containers = {Cpu("0")}}, kBestEffort},
      {"only a GPU", {.containers = {Bounded({}, {{"nvidia.com/gpu", "1"}})}}, kBestEffort},
      {"requests alone", {.containers = {Bounded(both, {})}}, kBurstable},
      {"limits alone", {.containers = {Bounded({}, both)}}, kGuaranteed},
      {"requests equal to limits", {.containers = {firm, firm}}, kGuaranteed},
      {"a request below its limit", {.containers = {Bounded({{"cpu", "500m"}}, both)}}, kBurstable},
      {"no memory limit", {.containers = {Bounded({}, {{"cpu", "1"}})}}, kBurstable},
      {"one container without limits", {.containers = {firm, Container{}}}, kBurstable},
      {"init containers count", {.containers = {firm}, .init_containers = {Cpu("1")}}, kBurstable},
      {"pod-level resources decide alone",
       {.containers = {Container{}}, .requests = Resources(both), .limits = Resources(both)},
       kGuaranteed},
  };
  for (const Row& row : rows) {
    CAPTURE(row.name);
    CHECK(QosClassOf(row.spec) == row.qos);
  }
}

}  // namespace
}  // namespace placement::testing
