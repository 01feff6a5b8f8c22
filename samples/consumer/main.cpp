// Adds a rule that no policy can opt out of: a workload that names a jurisdiction stays on clusters
// that have the same label.
#include <iostream>
#include <string>

#include "placement/engine.hpp"
#include "placement/plugin/cluster_plugin.hpp"

namespace {

constexpr const char* kJurisdiction = "example.com/jurisdiction";

class DataResidency final : public placement::ClusterFilter {
 public:
  bool PreFilter(placement::Cycle& cycle) const override {
    const placement::Labels& labels = cycle.request().labels;
    const auto wanted = labels.find(kJurisdiction);
    if (wanted == labels.end()) return false;
    cycle.state().Put(Allowed{{{.label_selector = {.match_labels = {*wanted}}}, cycle.fleet()}});
    return true;
  }

  void Filter(const placement::Cycle& cycle, const placement::ClusterBlock& clusters,
              placement::Selection& selection) const override {
    selection.Keep(cycle.state().Get<Allowed>().matcher.Select(clusters, selection.live()),
                   {"in another jurisdiction"});
  }

 private:
  struct Allowed {
    placement::ClusterMatcher matcher;
  };
};

placement::ChangeBatch MakeCluster(const std::string& name, const std::string& jurisdiction) {
  return {placement::Cluster{.name = name, .labels = {{kJurisdiction, jurisdiction}}},
          placement::Node{.cluster = name,
                          .name = name + "-1",
                          .allocatable = {{"pods", placement::Quantity::FromUnits(110)}}}};
}

int Fail(const placement::Status& status) {
  std::cerr << status.ToString() << '\n';
  return 1;
}

}  // namespace

int main() {
  placement::EngineOptions options;
  options.registry.cluster["DataResidency"] = placement::FactoryOf<DataResidency>();
  options.profile.cluster_filters.emplace_back("DataResidency");
  const placement::Result<placement::Engine> engine = placement::Engine::Create(options);
  if (!engine.ok()) return Fail(engine.status());

  placement::Cache cache(engine->cache_options());
  for (const placement::ChangeBatch& cluster :
       {MakeCluster("dublin", "eu"), MakeCluster("ohio", "us"), MakeCluster("paris", "eu")}) {
    if (const placement::Status status = cache.Apply(cluster); !status.ok()) return Fail(status);
  }

  for (const char* jurisdiction : {"eu", "ch"}) {
    const placement::Decision decision = engine->Decide(
        cache.GetSnapshot(),
        {.workload = {.kind = "Deployment", .namespace_name = "bank", .name = "ledger"},
         .labels = {{kJurisdiction, jurisdiction}},
         .replicas = 6,
         .pod = placement::PodTemplate{.spec = {.containers = {{.image = "ledger:1"}}}}});
    std::cout << jurisdiction << ':';
    if (decision.failure) std::cout << ' ' << decision.failure->message;
    for (const placement::ClusterDecision& cluster : decision.clusters) {
      std::cout << ' ' << cluster.name << " x" << cluster.replicas;
    }
    std::cout << '\n';
  }
}
