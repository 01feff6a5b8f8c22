// Manifests with their policies: reading many of them, and deciding one that is overridden.

#include <fmt/format.h>
#include <memory>
#include <string>
#include "bench/suite.hpp"
#include "placement/io.hpp"
#include "placement/model/admission.hpp"

namespace placement::bench {

namespace {

std::string DeploymentText(int number) {
  return fmt::format(R"(---
apiVersion: apps/v1
kind: Deployment
metadata: {{name: web-{0}, namespace: shop, labels: {{app: web-{0}, team: shop}}}}
spec:
  replicas: 20
  selector: {{matchLabels: {{app: web-{0}}}}}
  template:
    metadata: {{labels: {{app: web-{0}}}}}
    spec:
      containers:
      - name: main
        image: registry.example/web:1
        ports: [{{containerPort: 8080}}]
        env: [{{name: REGION, value: none}}]
        resources: {{requests: {{cpu: 500m}}}}
)",
                     number);
}

// Half of them select by name, and half by labels.
std::string PolicyText(std::string_view kind, int number, std::string_view rest) {
  return fmt::format(
      R"(---
apiVersion: policy.karmada.io/v1alpha1
kind: {}
metadata: {{name: web-{}, namespace: shop}}
spec:
  resourceSelectors: [{{apiVersion: apps/v1, kind: Deployment, {}}}]
  {}
)",
      kind, number,
      number % 2 == 0
          ? fmt::format("name: web-{}", number)
          : fmt::format("labelSelector: {{matchLabels: {{team: shop, app: web-{}}}}}", number),
      rest);
}

std::string OverrideRule(std::string_view provider, std::string_view path, std::string_view value) {
  return fmt::format(
      "{{targetCluster: {{fieldSelector: {{matchExpressions: [{{key: provider, operator: In, "
      "values: [{}]}}]}}}}, "
      "overriders: {{plaintext: [{{operator: replace, path: /spec/template/spec/containers/0/{}, "
      "value: {}}}]}}}}",
      provider, path, value);
}

std::vector<Input> InMemory(std::string text) {
  return {{.path = "manifests.yaml", .text = std::move(text)}};
}

// Each of three providers has an override of its own, and every cluster has the same LimitRange.
void AddOverridesAndLimits(Cache& cache) {
  ChangeBatch ranges;
  for (const std::string& cluster : cache.GetSnapshot().ClusterNames())
    ranges.emplace_back(
        LimitRange{cluster,
                   "shop",
                   "defaults",
                   {{.default_requests = {{"memory", Quantity::FromUnits(256 << 20)}}}}});
  ExpectOk(cache.Apply(ranges));
  ExpectOk(LoadFleet(InMemory(PolicyText(
                         "OverridePolicy", 0,
                         fmt::format("overrideRules: [{}, {}, {}]",
                                     OverrideRule("aws", "resources/requests/cpu", "1"),
                                     OverrideRule("gcp", "resources/requests/cpu", "750m"),
                                     OverrideRule("azure", "env/0/value", "north")))),
                     cache)
               .status());
}

// With `reads`, the manifest is read anew for each decision, so nothing about it is remembered.
Suite::Timed PrepareDeployment(int clusters, bool overridden, bool reads) {
  const auto world =
      std::make_shared<World>(GeneratorOptions{.clusters = clusters}, EngineOptions{.threads = 1});
  if (overridden) AddOverridesAndLimits(world->cache);
  return [=](benchmark::State& state) {
    const std::vector<Input> text = InMemory(DeploymentText(0));
    const RequestOptions options{.fleet = world->cache.GetSnapshot(), .threads = 1};
    Result<LoadedRequests> read = ReadRequests(text, options);
    Expect(read.ok() && (read->requests.at(0).overrides != nullptr) == overridden,
           "the overrides are not as meant");
    while (state.KeepRunning()) {
      if (reads) read = ReadRequests(text, options);
      Expect(world->engine.Decide(options.fleet, read->requests.front()).scheduled(),
             "it was not placed");
    }
  };
}

Suite::Timed PrepareReading(int manifests) {
  std::string text;
  for (int i = 0; i < manifests; ++i) {
    text += DeploymentText(i) + PolicyText("PropagationPolicy", i, "placement: {}") +
            PolicyText("OverridePolicy", i,
                       fmt::format("overrideRules: [{}]",
                                   OverrideRule("aws", "resources/requests/cpu", "1")));
  }
  return [inputs = InMemory(std::move(text))](benchmark::State& state) {
    while (state.KeepRunning()) {
      const Result<LoadedRequests> read = ReadRequests(inputs, {.threads = 1});
      Expect(read.ok() && !read->requests.back().policy.empty() &&
                 read->requests.back().overrides != nullptr,
             "a policy was missed");
    }
  };
}

}  // namespace

void AddManifestCases(Suite& suite) {
  for (const Scale& scale :
       {Scale{"small", {.clusters = 20}}, Scale{"1k-clusters", {.clusters = 1000}}}) {
    for (const bool reads : {true, false}) {
      for (const bool overridden : {false, true}) {
        suite.Add(fmt::format("{}{}Deployment/{}/{}", reads ? "ReadAndDecide" : "DecideAgain",
                              overridden ? "Overridden" : "Plain", scale.name, ThreadsName(1)),
                  [=, clusters = scale.fleet.clusters] {
                    return PrepareDeployment(clusters, overridden, reads);
                  });
      }
    }
  }
  for (const int manifests : {10, 1000, 10'000}) {
    suite.Add(fmt::format("ReadManifests/{}/{}",
                          manifests == 10 ? "small" : fmt::format("{}k", manifests / 1000),
                          ThreadsName(1)),
              [=] { return PrepareReading(manifests); });
  }
}

}  // namespace placement::bench
