#include "tests/support/random_fleet.hpp"

#include <set>

#include "placement/testing/builders.hpp"

namespace placement::testing {
namespace {

using Fleet = std::vector<Member>;

void AddNodes(Random& random, Member& member) {
  const std::string& cluster = member.cluster.name;
  for (int i = random.Between(1, 4); i > 0; --i) {
    const std::string name = "n" + std::to_string(i);
    TestNode node(cluster, name);
    node.Allocatable({{"cpu", Numbered(random, "", 5)}}).Label("rack", Numbered(random, "k", 2));
    if (random.Percent(10)) node.Tainted({"special"});
    member.nodes.push_back(node);
    if (!random.Percent(40)) continue;
    TestPod pod(cluster, "on-" + name);
    member.pods.push_back(
        pod.On(name).Requests({{"cpu", "1"}}).Label("app", random.Percent(30) ? "web" : "other"));
  }
}

Member RandomMember(Random& random, const std::string& name, int variety) {
  TestCluster cluster(name);
  if (random.Percent(95)) cluster.Region(Numbered(random, "r", variety));
  if (random.Percent(95)) cluster.Provider(Numbered(random, "p", variety));
  if (random.Percent(95)) cluster.Label("tier", Numbered(random, "t", variety));
  std::set<std::string> zones;
  for (int i = random.OneOf({1, 1, 2, 2, 3}); i > 0; --i)
    zones.insert(Numbered(random, "z", variety + 2));
  cluster.Zones({zones.begin(), zones.end()});
  if (random.Percent(5)) cluster.Tainted({"spot"});
  if (random.Percent(5)) cluster.NotReady();
  if (random.Percent(85)) {
    cluster.Room(random.Between(1, 10)).Allocated({{"cpu", Numbered(random, "", 2)}});
    for (int i = random.OneOf({0, 0, 0, 1, 2}); i > 0; --i) {
      const int count = random.Between(0, 3);
      cluster.Grade(count, {{"cpu", std::to_string(1500 * i) + "m"}});
    }
  }
  Member member{cluster};
  member.cluster.deleting = random.Percent(2);
  if (random.Percent(40)) AddNodes(random, member);
  if (random.Percent(20)) {
    const std::string key = random.OneOf({"pods", "cpu", "requests.cpu"});
    member.quotas.push_back({name, random.Percent(80) ? "default" : "other", "quota",
                             Resources({{key, Numbered(random, "", 7)}}),
                             Resources({{key, Numbered(random, "", 2)}})});
  }
  return member;
}

ClusterAffinity SomeClusters(Random& random, const Fleet& fleet) {
  ClusterAffinity affinity;
  if (random.Percent(20)) {
    affinity.field_selector = {random.Percent(50)
                                   ? Requirement{"zone", Operator::kIn, {"z1", "z2", "z3"}}
                                   : Requirement{"region", Operator::kNotIn, {"r1"}}};
    return affinity;
  }
  const int chance = random.OneOf({30, 60});
  for (const Member& member : fleet) {
    if (random.Percent(chance)) affinity.cluster_names.push_back(member.cluster.name);
  }
  return affinity;
}

void AddNodeRules(Random& random, PodTemplate& pod) {
  pod.labels["app"] = "web";
  const LabelSelector own{.match_labels = pod.labels};
  pod.labels["of"] = "request";  // So that the fleet's pods of app=web are not its own.
  PodSpec& spec = pod.spec;
  if (random.Percent(15))
    spec.pod_anti_affinity.required.push_back(
        {random.OneOf({"kubernetes.io/hostname", "rack"}), own});
  if (random.Percent(10)) spec.pod_affinity.required.push_back({"rack", own});
  if (random.Percent(10)) spec.topology_spread.push_back({.topology_key = "rack", .selector = own});
  if (random.Percent(10)) spec.containers.front().ports.push_back({80, 80});
  if (random.Percent(15)) spec.containers.front().requests["memory"] = ParseQuantity("6Gi");
}

void AddSpread(Random& random, int most_groups, Placement& placement) {
  const int chance = random.OneOf({0, 20, 40, 70});
  for (const SpreadField field : {SpreadField::kCluster, SpreadField::kRegion, SpreadField::kZone,
                                  SpreadField::kProvider, SpreadField::kLabel}) {
    if (!random.Percent(chance)) continue;
    SpreadConstraint spread{field, field == SpreadField::kLabel ? "tier" : "",
                            random.Between(1, most_groups)};
    if (random.Percent(50)) spread.max_groups = spread.min_groups + random.Between(0, 2);
    if (placement.division != Division::kDuplicated && random.Percent(35))
      spread.max_percent = random.Between(35, 80);
    placement.spread_constraints.push_back(spread);
  }
}

Placement RandomPlacement(Random& random, const Fleet& fleet, int most_groups) {
  Placement placement;
  placement.division =
      random.OneOf({Division::kDuplicated, Division::kStaticWeight, Division::kDynamicWeight,
                    Division::kDynamicWeight, Division::kAggregated, Division::kAggregated});
  AddSpread(random, most_groups, placement);
  if (placement.division == Division::kStaticWeight) {
    for (int i = random.Between(0, 3); i > 0; --i)
      placement.static_weights.push_back({SomeClusters(random, fleet), random.Between(1, 5)});
  }
  for (int i = random.OneOf({0, 0, 0, 1, 2}); i > 0 && placement.division != Division::kDuplicated;
       --i) {
    ReplicaLimit limit{Names({random.OneOf(fleet).cluster.name}), random.Between(0, 2)};
    if (random.Percent(30)) limit = {SomeClusters(random, fleet)};
    if (random.Percent(60)) limit.max = limit.min + random.Between(0, 3);
    placement.replica_limits.push_back(limit);
  }
  const bool overflows =
      placement.division == Division::kDynamicWeight || placement.division == Division::kAggregated;
  for (int i = random.OneOf({0, 0, 0, 1, 2, 3}); i > 0; --i) {
    AffinityGroup group{"g" + std::to_string(i), SomeClusters(random, fleet)};
    for (int tier = overflows ? random.Between(0, 2) : 0; tier > 0; --tier) {
      group.overflow.push_back({"t" + std::to_string(tier), SomeClusters(random, fleet)});
    }
    placement.cluster_affinities.push_back(group);
  }
  if (placement.cluster_affinities.empty() && random.Percent(15))
    placement.cluster_affinity = SomeClusters(random, fleet);
  if (random.Percent(30)) placement.cluster_tolerations.push_back({.any_value = true});
  return placement;
}

}  // namespace

std::string Numbered(Random& random, const std::string& prefix, int count) {
  return prefix + std::to_string(random.Between(1, count));
}

Fleet RandomFleet(Random& random, int clusters, int variety) {
  Fleet fleet;
  for (int i = 0; i < clusters; ++i)
    fleet.push_back(RandomMember(random, "c" + std::to_string(i), variety));
  return fleet;
}

Request RandomRequest(Random& random, const Fleet& fleet, int most_replicas, int most_groups) {
  Request request = TestRequest(random.Between(1, most_replicas));
  request.placement = RandomPlacement(random, fleet, most_groups);
  if (request.placement.division == Division::kDuplicated) request.replicas = random.Between(1, 4);
  if (random.Percent(10)) {
    request.components = TestRequest(0)
                             .AddComponent("small", 2, {{"cpu", "500m"}})
                             .AddComponent("large", 1, {{"cpu", "2"}})
                             .Build()
                             .components;
    for (Component& component : request.components) AddNodeRules(random, component.pod);
  }
  if (request.components.empty() && random.Percent(97)) {
    AddNodeRules(random, *request.pod);
  } else {
    request.replicas = 0;
    request.pod.reset();
  }
  request.uid = Numbered(random, "uid", 4);
  request.fresh = random.Percent(15);
  request.observed_affinity = Numbered(random, "g", 6);
  if (random.Percent(5)) request.evicting_from = {random.OneOf(fleet).cluster.name};
  const int chance = random.OneOf({0, 0, 30, 50});
  for (const Member& member : fleet) {
    if (random.Percent(chance))
      request.previous.push_back({member.cluster.name, request.pod ? random.Between(1, 3) : 0});
  }
  return request;
}

}  // namespace placement::testing
