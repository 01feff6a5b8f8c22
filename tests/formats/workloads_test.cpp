// Bindings joined with their workloads, and objects cut down to what scheduling reads.

#include <fmt/format.h>

#include <string>

#include "common/catalog.hpp"
#include "placement/fleet_updater.hpp"
#include "src/formats/kinds/abridge.hpp"
#include "src/formats/kinds/encode/objects.hpp"
#include "src/formats/kinds/fleet.hpp"
#include "src/formats/kinds/trim.hpp"
#include "src/formats/text/yaml_parser.hpp"
#include "src/formats/workloads/request.hpp"
#include "tests/formats/helpers.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

std::string BindingOfWeb(const std::string& type, const std::string& replicas = "3") {
  return fmt::format(R"(---
{{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding, metadata: {{name: b}},
 spec: {{resource: {{{}, name: web}}, replicas: {}}}}}
)",
                     type, replicas);
}

std::string WorkloadText(const std::string& type, const std::string& metadata = "name: web",
                         const std::string& cpu = "1") {
  return fmt::format(R"(---
{{{}, metadata: {{{}, labels: {{team: shop}}}},
 spec: {{replicas: 9, selector: {{matchLabels: {{controller-uid: u}}}},
   template: {{metadata: {{labels: {{app: web, controller-uid: u}}}},
              spec: {{priority: 7, containers: [{{image: web, resources: {{limits: {{cpu: {}}}}}}}]}}}}}}}}
)",
                     type, metadata, cpu);
}

// What the fleet's one binding came to, or the error.
std::string JoinedIn(const std::vector<Input>& inputs) {
  Cache cache({});
  const Result<LoadedFleet> loaded = LoadFleet(inputs, cache);
  if (!loaded.ok()) return ErrorOf(loaded);
  const Snapshot snapshot = cache.GetSnapshot();
  if (snapshot.Bindings().empty()) return "no binding";
  const Request& binding = *snapshot.Bindings().at(0);
  if (!binding.warnings.empty()) return binding.warnings[0];
  if (!binding.pod) return "plain";
  return fmt::format("{} of {}, priority {}, labels {}+{}, {}", binding.replicas,
                     binding.pod->spec.containers.at(0).image, binding.priority,
                     binding.labels.size(), binding.pod->labels.size(),
                     binding.selector ? "selector" : "no selector");
}

TEST_CASE("A fleet's binding is joined with the control plane's workload", "[io]") {
  struct Row {
    std::string name, fleet, outcome;
  };
  const std::string deployment = "apiVersion: apps/v1, kind: Deployment";
  const std::string job = "apiVersion: batch/v1, kind: Job";
  const std::string web = BindingOfWeb(deployment);
  const std::string other = WorkloadText(deployment, "name: other");
  const std::string pod = R"(---
{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{image: one}]}}
)";
  const auto row = GENERATE_COPY(values<Row>({
      {"after it", web + WorkloadText(deployment), "3 of web, priority 7, labels 1+2, selector"},
      {"before it", WorkloadText(deployment) + web, "3 of web, priority 7, labels 1+2, selector"},
      {"a Job loses the uid that members replace", BindingOfWeb(job) + WorkloadText(job),
       "labels 1+3, no selector"},
      {"a Pod", BindingOfWeb("apiVersion: v1, kind: Pod", "1") + pod, "1 of one"},
      {"no workloads, no warning", web, "plain"},
      {"nor beside a pending pod", web + pod, "plain"},
      {"missing", web + other, "count: it was not found"},
      {"in another namespace", web + WorkloadText(deployment, "name: web, namespace: n"),
       "it was not found"},
      {"a member's copy",
       web + WorkloadText(deployment, "name: web, annotations: {work.karmada.io/name: w}"),
       "plain"},
      {"owned by a member",
       web + WorkloadText(deployment,
                          fmt::format("name: web, annotations: {{{}: a}}", io::kOwnerAnnotation)),
       "plain"},
      {"of a like kind in another group",
       BindingOfWeb("apiVersion: x.io/v1, kind: Deployment") + WorkloadText(deployment),
       R"(a Deployment of "x.io/v1" are not known)"},
      {"without pods", BindingOfWeb("apiVersion: v1, kind: ConfigMap", "0") + other, "plain"},
      {"undecodable", web + WorkloadText(deployment, "name: web", "lots"),
       "count: spec.template.spec.containers[0].resources.limits.cpu"},
      {"defined twice", web + other + other, "Deployment other"},
      {"no bindings", other + other, "no binding"},
  }));
  CAPTURE(row.name);
  CHECK_THAT(JoinedIn(Text(row.fleet)), Catch::Matchers::ContainsSubstring(row.outcome));
}

TEST_CASE("A binding is joined with its workload whichever comes later", "[io]") {
  const std::string type = "apiVersion: apps/v1, kind: Deployment";
  const auto cpu_of = [](const Request& request) {
    return request.pod ? EffectiveRequests(request.pod->spec).at("cpu").AmountOf("cpu") : 0;
  };
  Cache cache({});
  FleetUpdater updater(cache);
  const auto requested = [&] {
    return ReadRequests(Text(BindingOfWeb(type)), {.fleet = cache.GetSnapshot()})->requests.at(0);
  };
  const auto stored = [&] { return *cache.GetSnapshot().Bindings().at(0); };

  REQUIRE(updater.Apply({.text = WorkloadText(type)}).ok());
  CHECK(cpu_of(requested()) == 1000);
  SECTION("a deleted workload is forgotten") {
    REQUIRE(updater.Delete({.text = WorkloadText(type)}).ok());
    CHECK(cpu_of(requested()) == 0);
  }
  SECTION("the fleet's binding follows its workload") {
    REQUIRE(updater.Apply({.text = BindingOfWeb(type)}).ok());
    CHECK(cpu_of(stored()) == 1000);
    REQUIRE(updater.Apply({.text = WorkloadText(type, "name: web", "2")}).ok());
    CHECK(cpu_of(stored()) == 2000);
    CHECK(stored().placed_as != nullptr);
  }
  SECTION("a manifest beside the binding is its template, and no second request") {
    const LoadedRequests both =
        *ReadRequests(Text(BindingOfWeb(type) + WorkloadText(type, "name: web", "3")));
    REQUIRE(both.requests.size() == 1);
    CHECK(cpu_of(both.requests[0]) == 3000);
  }
}

TEST_CASE("A trimmed object decodes as the whole one does", "[io]") {
  const std::string spec = R"({
    nodeName: n, hostNetwork: true, priority: 4, priorityClassName: c, preemptionPolicy: Never,
    activeDeadlineSeconds: 5, overhead: {cpu: 1}, resources: {requests: {cpu: 3}, limits: {cpu: 4}},
    nodeSelector: {a: b}, tolerations: [{key: k, operator: Exists}], serviceAccountName: canary,
    containers: [{image: i, env: [{name: A, value: canary}], resources: {requests: {cpu: 0.5}},
                  ports: [{containerPort: 1, hostPort: 1, protocol: UDP, hostIP: 10.0.0.1}]}],
    initContainers: [{image: j, restartPolicy: Always, resources: {limits: {cpu: 1}}}],
    affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
                                 [{topologyKey: z, labelSelector: {}}]}},
    topologySpreadConstraints: [{topologyKey: z, maxSkew: 2}], runtimeClassName: r,
    volumes: [{name: v, persistentVolumeClaim: {claimName: c}}, {name: s, secret: {secretName: canary}},
              {name: r, rbd: {pool: p, image: i, readOnly: true, keyring: canary}},
              {name: e, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce],
                volumeMode: Block, resources: {requests: {storage: 1Gi}}}}}}], schedulerName: s,
    resourceClaims: [{name: g, resourceClaimTemplateName: t}], schedulingGates: [{name: h}], workloadRef: {name: w}})";
  const std::string text = GENERATE_COPY(
      R"({apiVersion: apps/v1, kind: StatefulSet, metadata: {name: s, labels: {a: b}},
          spec: {volumeClaimTemplates: [{metadata: {name: d}, spec: {storageClassName: fast}}],
                 template: {metadata: {labels: {c: d}}, spec: )" +
          spec + "}}}",
      R"({apiVersion: v1, kind: Pod, status: {phase: Failed, startTime: "2026-01-01T00:00:00Z"},
          metadata: {name: p, namespace: n, deletionTimestamp: now, labels: {a: b}}, spec: )" +
          spec + "}",
      std::string(R"({apiVersion: v1, kind: Node,
          metadata: {name: n, labels: {a: b}, annotations: {katalyst.kubewharf.io/x: "1"}},
          spec: {unschedulable: true, taints: [{key: k, value: v, effect: NoSchedule}]},
          status: {allocatable: {cpu: 1}, capacity: {cpu: 2}, addresses: [{address: canary}],
                   images: [{names: [i], sizeBytes: 9}]}})"),
      std::string(R"({apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding,
          metadata: {name: b, annotations: {propagationpolicy.karmada.io/name: p, a: canary,
                                            placement/rules: "replicaLimits: [{max: 4}]"}},
          spec: {resource: {apiVersion: apps/v1, kind: Deployment, name: w, uid: u}, replicas: 2,
                 replicaRequirements: {resourceRequest: {cpu: 1}}, schedulePriority: {priority: 3},
                 placement: {clusterAffinities: [{affinityName: g}], replicaScheduling: {}},
                 schedulerName: s,
                 clusters: [{name: a, replicas: 2}], rescheduleTriggeredAt: "2026-02-01T00:00:00Z",
                 gracefulEvictionTasks: [{fromCluster: b, message: canary}],
                 workloadAffinityGroups: {affinityGroup: x}, suspension: {scheduling: true}},
          status: {aggregatedStatus: [{clusterName: a, applied: true, status: {a: canary}}],
                   lastScheduledTime: "2026-01-01T00:00:00Z", schedulerObservingAffinityName: g}})"));
  const auto read = [](const io::Object& object) {
    if (const KindDefinition* kind = io::KindTable::BuiltIn().Find(object)) {
      ChangeBatch one;
      kind->decode(object, "a", one);
      return object.kind() == "Pod"
                 ? io::Encode(std::get<Pod>(one[0])) + KeyOf(std::get<Pod>(one[0]).spec.claims)
                 : io::Encode(std::get<Node>(one[0]));
    }
    const Request request = io::DecodeRequest(object, "").request;
    return fmt::format("{} {} {} {}", io::EncodeBinding(request),
                       io::EncodePlacementRequest(request), fmt::join(request.warnings, ","),
                       KeyOf(request.pod.value().spec.claims));
  };
  io::Tree whole;
  io::ParseYaml(text, whole);
  const io::Object object{io::Value(whole)};
  const std::string line =
      object.spec()["template"].present() ? io::Abridge(object, {}) : io::Trim(object);
  io::Tree trimmed;
  io::ParseYaml(line, trimmed);
  CHECK(read(io::Object(io::Value(trimmed))) == read(io::Object(io::Value(whole))));
  CHECK(line.find("canary") == std::string::npos);
}

}  // namespace
}  // namespace placement::testing
