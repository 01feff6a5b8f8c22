// The karmada profile's short cuts, held against the definitions on random fleets.

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/core/engine/karmada_reference.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

namespace placement::testing {
namespace {

using enum Division;
using enum SpreadField;
using PlainFleet = std::vector<PlainCluster>;

constexpr int kRequestsPerFleet = 8;

// Each cluster's room is `step` times a number up to `most`, so that a small `most` brings ties.
PlainFleet AnyFleet(Random& random, int clusters, int regions, int most, std::int64_t step = 1) {
  PlainFleet fleet;
  for (int index = 0; index < clusters; ++index) {
    fleet.push_back({fmt::format("c{}", index), fmt::format("r{}", random.Between(1, regions)),
                     step * random.Between(0, most)});
  }
  return fleet;
}

TestRequest AnyRequest(Random& random, std::int32_t most_replicas, Division division) {
  TestRequest request(random.Between(1, most_replicas));
  if (random.Percent(70)) request.Uid(std::to_string(random.Bits()));
  return request.Divide(division);
}

void AddHistory(Random& random, const PlainFleet& fleet, TestRequest& request) {
  std::vector<ClusterReplicas> previous;
  const int percent = random.OneOf({0, 20, 60});
  for (const PlainCluster& cluster : fleet) {
    if (random.Percent(percent)) previous.push_back({cluster.name, random.Between(1, 5)});
  }
  if (random.Percent(20)) previous.push_back({"departed", 3});
  random.Shuffle(previous);
  request.Previous(previous);
  if (random.Percent(25)) request.Fresh();
}

void AddSpreadBy(Random& random, SpreadField field, int most_min, int most_extra,
                 TestRequest& request) {
  const int min_groups = random.Between(1, most_min);
  request.Spread(field, min_groups, min_groups + random.Between(0, most_extra));
}

std::string Describe(const PlainFleet& fleet, const Request& request) {
  std::string text = fmt::format("{} replicas, division {}, fresh {}; ", request.replicas,
                                 static_cast<int>(request.placement.division), request.fresh);
  for (const SpreadConstraint& rule : request.placement.spread_constraints) {
    text += fmt::format("{} to {} {}; ", rule.min_groups, rule.max_groups,
                        rule.field == kRegion ? "regions" : "clusters");
  }
  for (const auto& [name, replicas] : request.previous) {
    text += fmt::format("{} has {}; ", name, replicas);
  }
  for (const auto& [name, region, room] : fleet)
    text += fmt::format("{}/{}:{} ", region, name, room);
  return text;
}

template <typename MakeRequest>
void RequireAgreement(const PlainFleet& plain, int requests, const MakeRequest& make_request) {
  ChangeBatch changes;
  for (const auto& [name, region, room] : plain) {
    changes.emplace_back(TestCluster(name).Region(region).Room(room));
  }
  const Fixture fleet(KarmadaProfile(), changes);
  for (; requests > 0; --requests) {
    const Request request = make_request();
    INFO(Describe(plain, request));
    REQUIRE(Shares(fleet.Decide(request)) == ReferenceShares(plain, request));
  }
}

TEST_CASE("Webster's method gives what one replica at a time would", "[karmada][property]") {
  struct Row {
    std::string name;
    int clusters, most_weight;
    std::int64_t step;
    std::int32_t replicas;
    std::uint64_t seeds;
  };
  const auto row = GENERATE(values<Row>({
      {"small weights, which tie often", 6, 9, 1, 60, 300},
      {"equal weights", 20, 1, 1'000'000, 500, 40},
      {"fewer replicas than clusters", 600, 20, 1, 300, 10},
      {"many replicas among many clusters", 600, 15, 1000, 20'000, 4},
      {"huge weights, whose quotients round alike", 8, 2'000'000'000, 1, 5000, 20},
      {"very many replicas, with ties", 5, 7, 300'000, 300'000, 3},
  }));
  CAPTURE(row.name);
  ForEachSeed(row.seeds, [&](Random& random) {
    const PlainFleet fleet = AnyFleet(random, random.Between(1 + row.clusters / 3, row.clusters), 1,
                                      row.most_weight, row.step);
    // The same weights serve as room for one request and as static weights for the other.
    bool by_room = false;
    RequireAgreement(fleet, 2, [&] {
      TestRequest request = AnyRequest(random, row.replicas, kDynamicWeight);
      by_room = !by_room;
      if (by_room) return request;
      for (const PlainCluster& cluster : fleet) request.Weight(cluster.name, cluster.room);
      return request;
    });
  });
}

TEST_CASE("Division by room grows, shrinks and starts anew as defined", "[karmada][property]") {
  const Division division = GENERATE(kDynamicWeight, kAggregated);
  ForEachSeed(150, [&](Random& random) {
    const int clusters = random.Between(1, 24);
    const PlainFleet fleet = AnyFleet(random, clusters, 1, random.OneOf({3, 20}));
    RequireAgreement(fleet, kRequestsPerFleet, [&] {
      TestRequest request = AnyRequest(random, 4 * clusters, division);
      AddHistory(random, fleet, request);
      return request;
    });
  });
}

TEST_CASE("Selection by cluster swaps for room as defined", "[karmada][property]") {
  ForEachSeed(250, [](Random& random) {
    const int clusters = random.Between(1, 14);
    const PlainFleet fleet = AnyFleet(random, clusters, 1, random.OneOf({4, 20}));
    RequireAgreement(fleet, kRequestsPerFleet, [&] {
      TestRequest request =
          AnyRequest(random, 30, random.OneOf({kDuplicated, kDynamicWeight, kAggregated}));
      AddHistory(random, fleet, request);
      AddSpreadBy(random, kCluster, 3, 3, request);
      return request;
    });
  });
}

TEST_CASE("Selection by region finds what listing every candidate would", "[karmada][property]") {
  const Division division = GENERATE(kDuplicated, kDynamicWeight, kAggregated);
  ForEachSeed(200, [&](Random& random) {
    const int regions = random.Between(1, 9);
    const int clusters = random.Between(regions, 3 * regions);
    const PlainFleet fleet = AnyFleet(random, clusters, regions, random.OneOf({2, 8, 30}));
    RequireAgreement(fleet, kRequestsPerFleet, [&] {
      TestRequest request = AnyRequest(random, division == kDuplicated ? 8 : 20, division);
      AddHistory(random, fleet, request);
      AddSpreadBy(random, kRegion, std::min(regions, 4), 4, request);
      AddSpreadBy(random, kCluster, std::min(clusters, 10), 8, request);
      return request;
    });
  });
}

TEST_CASE("Room is exact for amounts up to 2^63", "[karmada][property]") {
  const std::string resource = GENERATE("cpu", "memory", "example.com/widget");
  CAPTURE(resource);
  const auto amounts = [&](std::int64_t amount) {
    return Amounts{{resource, fmt::format("{}{}", amount, resource == kCpu ? "m" : "")}};
  };
  ForEachSeed(250, [&](Random& random) {
    // What is free lies on, or right beside, a multiple of the request, where rounding would show.
    const std::int64_t most = INT64_MAX >> random.OneOf({0, 0, 5, 9, 10, 11, 12, 20, 31, 40});
    const auto times = random.Between<std::int64_t>(1, std::int64_t{1} << random.Between(0, 20));
    const std::int64_t each = (most - 1) / times - random.Between(0, 3);
    const std::int64_t free = each * times + random.OneOf({-1, 0, 1});
    const auto used = random.Between<std::int64_t>(0, INT64_MAX - free) >> random.OneOf({0, 62});
    CAPTURE(free, used, each);

    Amounts allocatable = amounts(free + used);
    allocatable.emplace_back("pods", "10M");
    const Fixture fleet(KarmadaProfile(),
                        {TestCluster("summary").Allocatable(allocatable).Allocated(amounts(used)),
                         TestCluster("nodes").Allocatable(allocatable),
                         TestNode("nodes", "n").Allocatable(allocatable),
                         TestPod("nodes", "p").On("n").Requests(amounts(used))});
    const Decision decision = fleet.Explain(TestRequest(1).Requests(amounts(each)));
    REQUIRE(RoomOf(decision, "summary") == free / each);
    REQUIRE(RoomOf(decision, "nodes") == free / each);
  });
}

}  // namespace
}  // namespace placement::testing
