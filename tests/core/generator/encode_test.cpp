#include <string>
#include <variant>

#include "src/formats/kinds/encode/objects.hpp"
#include "tests/formats/helpers.hpp"
#include "tests/support/random.hpp"

// Each object sets every field that its decoder reads, so a field that an encoder drops shows.
namespace placement::testing {
namespace {

template <typename T>
T Load(const std::string& json) {
  Cache cache({});
  std::vector<T> found;
  const auto subscription = cache.Subscribe([&](std::span<const Change> changes, const Snapshot&) {
    for (const Change& change : changes) {
      if (const T* object = std::get_if<T>(&change)) found.push_back(*object);
    }
  });
  REQUIRE(ErrorOf(LoadFleet(Text(json, "in.json"), cache, {.threads = 1})) == "ok");
  REQUIRE(found.size() == 1);
  return found.front();
}

// REQUIRES: no string in `json` holds a space.
std::string Compact(std::string json) {
  std::erase_if(json, [](char c) { return c == ' ' || c == '\n'; });
  return json;
}

TEST_CASE("A Cluster is encoded as it was read", "[encode]") {
  const std::string json =
      Compact(R"({"apiVersion": "cluster.karmada.io/v1alpha1", "kind": "Cluster",
    "metadata": {"name": "eu", "labels": {"a": "b"}, "deletionTimestamp": "1970-01-01T00:00:00Z"},
    "spec": {"provider": "aws", "region": "r", "zones": ["x", "y"],
      "taints": [{"key": "k", "value": "v", "effect": "NoExecute"}],
      "resourceModels": [{"grade": 0, "ranges": [{"name": "cpu", "min": "0"}]},
                         {"grade": 1, "ranges": [{"name": "cpu", "min": "1500m"}]}]},
    "status": {"conditions": [{"type": "Ready", "status": "False"}],
      "apiEnablements": [{"groupVersion": "v1", "resources": [{"kind": "Pod"}, {"kind": "Secret"}]},
                         {"groupVersion": "apps/v1", "resources": [{"kind": "Deployment"}]}],
      "resourceSummary": {"allocatable": {"cpu": "1024", "memory": "3Ti"},
        "allocated": {"memory": "1025"}, "allocating": {"pods": "2"},
        "allocatableModelings": [{"grade": 0, "count": 0}, {"grade": 1, "count": 7}]}}})");
  CHECK(io::Encode(Load<Cluster>(json)) == json);
}

TEST_CASE("A Node is encoded as it was read", "[encode]") {
  const std::string json = Compact(R"({"apiVersion": "v1", "kind": "Node",
    "metadata": {"name": "n", "labels": {"a": ""}, "annotations": {"note": "\"\u00e9\n\u001b{:"}},
    "spec": {"taints": [{"key": "k", "effect": "PreferNoSchedule"}], "unschedulable": true},
    "status": {"allocatable": {"cpu": "250m", "pods": "110"}, "capacity": {"memory": "2Gi"},
      "images": [{"names": ["web:1"], "sizeBytes": 5000000000}]}})");
  CHECK(io::Encode(Load<Node>(json)) == json);
}

TEST_CASE("A Pod is encoded as it was read", "[encode]") {
  const std::string json = Compact(R"({"apiVersion": "v1", "kind": "Pod",
    "metadata": {"namespace": "shop", "name": "p", "labels": {"app": "web"},
                 "deletionTimestamp": "1970-01-01T00:00:00Z"},
    "spec": {"containers": [{"name": "main0"}], "hostNetwork": true, "nodeName": "n",
             "priority": 0, "priorityClassName": "low"},
    "status": {"phase": "Succeeded", "startTime": "2026-03-01T12:30:05Z"}})");
  CHECK(io::Encode(Load<Pod>(json)) == json);
}

TEST_CASE("A ResourceBinding is encoded as it was read", "[encode]") {
  const std::string json =
      Compact(R"({"apiVersion": "work.karmada.io/v1alpha2", "kind": "ResourceBinding",
    "metadata": {"namespace": "shop", "name": "b", "annotations": {
      "placement/rules": "{\"replicaLimits\": [{\"targetCluster\": {}, \"min\": 1, \"max\": 5}],
        \"spreadConstraints\": [{\"spreadByField\": \"zone\", \"maxPercent\": 60}],
        \"replicaDivisionPreference\": \"Cheapest\"}",
      "propagationpolicy.karmada.io/name": "front"}},
    "spec": {
      "resource": {"apiVersion": "apps/v1", "kind": "Deployment", "namespace": "shop",
                   "name": "web", "uid": "u"},
      "replicas": 3,
      "replicaRequirements": {"resourceRequest": {"cpu": "1"}, "nodeClaim": {
        "nodeSelector": {"a": "b"}, "hardNodeAffinity": {"nodeSelectorTerms": [
          {"matchExpressions": [{"key": "k", "operator": "Lt", "values": ["3"]}]}]},
        "tolerations": [{"operator": "Exists"}]}, "priorityClassName": "high"},
      "placement": {
        "clusterAffinities": [{"affinityName": "main", "clusterNames": ["a"],
                               "overflowAffinities": [{"affinityName": "more", "exclude": ["c"]}]}],
        "spreadConstraints": [{"spreadByField": "zone", "minGroups": 2, "maxGroups": 3}],
        "replicaScheduling": {"replicaSchedulingType": "Divided",
                              "replicaDivisionPreference": "Aggregated"}},
      "clusters": [{"name": "a", "replicas": 3}], "schedulePriority": {"priority": -4},
      "gracefulEvictionTasks": [{"fromCluster": "c"}],
      "workloadAffinityGroups": {"affinityGroup": "a=b", "antiAffinityGroup": "c=d"},
      "rescheduleTriggeredAt": "1970-01-01T00:00:01Z"},
    "status": {"lastScheduledTime": "1970-01-01T00:00:00Z", "schedulerObservingAffinityName": "main",
      "aggregatedStatus": [{"clusterName": "a", "applied": true}]}})");
  CHECK(io::EncodeBinding(Load<Request>(json)) == json);
}

TEST_CASE("A ClusterResourceBinding is encoded as it was read", "[encode]") {
  const std::string json = Compact(R"({"apiVersion": "work.karmada.io/v1alpha2",
    "kind": "ClusterResourceBinding", "metadata": {"name": "x-flink",
      "annotations": {"clusterpropagationpolicy.karmada.io/name": "all"}},
    "spec": {"resource": {"kind": "Flink", "name": "x"},
      "components": [{"name": "a", "replicas": 2, "replicaRequirements": {}}],
      "placement": {"replicaScheduling": {"replicaSchedulingType": "Duplicated"}}},
    "status": {}})");
  auto binding = Load<Request>(json);
  binding.binding.reset();
  CHECK(io::EncodeBinding(binding) == json);
}

TEST_CASE("A PlacementRequest is encoded as it was read", "[encode]") {
  const std::string json = Compact(R"({"apiVersion": "placement/v1", "kind": "PlacementRequest",
    "metadata": {"namespace": "shop", "name": "web", "uid": "u", "labels": {"a": "b", "c": "d"}},
    "spec": {"replicas": 6, "template": {"metadata": {"labels": {"app": "web"}}, "spec": {
      "containers": [{"name": "main0", "image": "web:1",
        "resources": {"requests": {"cpu": "1"}, "limits": {"cpu": "2"}},
        "ports": [{"containerPort": 80, "hostPort": 81, "protocol": "UDP", "hostIP": "10.0.0.1"}]}],
      "initContainers": [{"name": "init0", "restartPolicy": "Always"}],
      "overhead": {"memory": "1Mi"}, "resources": {"requests": {"cpu": "3"}, "limits": {"cpu": "4"}},
      "nodeSelector": {"pool": "a"},
      "affinity": {
        "nodeAffinity": {
          "requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [
            {"matchFields": [{"key": "metadata.name", "operator": "NotIn", "values": ["n"]}]}]},
          "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 5, "preference": {
            "matchExpressions": [{"key": "k", "operator": "Gt", "values": ["1"]}]}}]},
        "podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [
          {"topologyKey": "zone", "labelSelector": {}, "namespaces": ["x"],
           "namespaceSelector": {"matchExpressions": [{"key": "k", "operator": "DoesNotExist"}]},
           "matchLabelKeys": ["m"], "mismatchLabelKeys": ["n"]}]},
        "podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [
          {"weight": 9, "podAffinityTerm": {"topologyKey": "host"}}]}},
      "tolerations": [{"key": "k", "value": "v", "effect": "NoSchedule"}],
      "topologySpreadConstraints": [
        {"topologyKey": "zone", "maxSkew": 2, "whenUnsatisfiable": "DoNotSchedule",
         "labelSelector": {"matchLabels": {"app": "web"}}, "matchLabelKeys": ["m"], "minDomains": 3,
         "nodeAffinityPolicy": "Ignore", "nodeTaintsPolicy": "Honor"},
        {"topologyKey": "host", "maxSkew": 1, "whenUnsatisfiable": "ScheduleAnyway"}],
      "priority": 7, "preemptionPolicy": "Never", "activeDeadlineSeconds": 3600}},
    "clusters": [{"name": "a", "replicas": 2}],
    "placement": {
      "clusterAffinity": {"labelSelector": {"matchExpressions": [{"key": "k", "operator": "Exists"}]},
        "fieldSelector": {"matchExpressions": [{"key": "region", "operator": "In", "values": ["r"]}]}},
      "clusterTolerations": [{"key": "k", "operator": "Exists"}],
      "spreadConstraints": [{"spreadByLabel": "tier", "minGroups": 1, "maxPercent": 50}],
      "replicaScheduling": {"replicaSchedulingType": "Divided", "replicaDivisionPreference": "Weighted",
        "weightPreference": {"staticWeightList": [{"targetCluster": {"clusterNames": ["a"]}, "weight": 2}]}},
      "replicaLimits": [{"targetCluster": {"clusterNames": ["b"]}, "max": 0}],
      "workloadAffinity": {"affinity": {"groupByLabelKey": "a"},
                           "antiAffinity": {"groupByLabelKey": "c"}}}}})");
  const Result<LoadedRequests> read = ReadRequests(Text(json, "in.json"));
  REQUIRE(ErrorOf(read) == "ok");
  CHECK(io::EncodePlacementRequest(read->requests.at(0)) == json);
}

TEST_CASE("Amounts of any size survive encoding exactly", "[encode]") {
  ForEachSeed(100, [](Random& random) {
    const auto units = static_cast<std::int64_t>(random.Bits() >> random.Between(2, 63));
    const int zeros = random.Between(0, 60);
    const ResourceList amounts = {
        {"storage", Quantity::FromUnits(units) + Quantity::FromMillis(random.Between(0, 999))},
        {"memory", Quantity::FromUnits(units >> zeros << zeros)}};
    const Cluster cluster{.name = "a", .summary = ResourceSummary{.allocatable = amounts}};
    CHECK(Load<Cluster>(io::Encode(cluster)).summary.value_or(ResourceSummary{}).allocatable ==
          amounts);
  });
}

}  // namespace
}  // namespace placement::testing
