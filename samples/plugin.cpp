// A node plugin with a column of its own. Nodes have licences for some program, pods use them, and
// both say how many in a label. The cache keeps the free ones current, so the plugin holds no
// state.
#include <charconv>
#include <cstdint>
#include <iostream>
#include <memory>
#include <optional>
#include <string>

#include "placement/engine.hpp"
#include "placement/plugin/node_plugin.hpp"

namespace {

constexpr const char* kLicences = "example.com/licences";

// 0 unless the label holds a count.
std::int64_t LicencesIn(const placement::Labels& labels) {
  std::uint16_t count = 0;
  if (const auto found = labels.find(kLicences); found != labels.end()) {
    const std::string& text = found->second;
    std::from_chars(text.data(), text.data() + text.size(), count);
  }
  return count;
}

class FreeLicences final : public placement::DerivedColumn {
 public:
  std::string_view name() const override { return kLicences; }
  std::int64_t OfNode(const placement::Node& node) const override {
    return LicencesIn(node.labels);
  }
  std::int64_t OfPod(const placement::Labels& labels,
                     const placement::PodSpec& /*spec*/) const override {
    return -LicencesIn(labels);
  }
};

class Licences final : public placement::NodeFilter {
 public:
  void ExtendCache(placement::CacheOptions& options) const override {
    options.columns.push_back(std::make_shared<FreeLicences>());
  }

  // Once for a request: whatever looks at strings belongs here.
  Verdict PreFilter(placement::PodCycle& cycle) const override {
    const std::int64_t count = LicencesIn(cycle.replica.pod->labels);
    if (count == 0) return Verdict::kSkip;
    cycle.state.Put(Need{cycle.fleet.column(kLicences), count});
    return Verdict::kRun;
  }

  // Once for each block of nodes, and again for a node that has just taken a replica.
  void Filter(const placement::NodeCycle& cycle, const placement::NodeBlock& nodes,
              placement::Selection& selection) const override {
    const Need& need = cycle.state.Get<Need>();
    const std::optional<placement::Column> free = nodes.derived(need.column);
    selection.Keep(
        free ? placement::AtLeast(*free, need.count, selection.live()) : placement::RowMask(),
        {"Insufficient ", kLicences});
  }

 private:
  struct Need {
    placement::ColumnId column;
    std::int64_t count;
  };
};

placement::Node MakeNode(const std::string& name, const std::string& licences) {
  return {.cluster = "lab",
          .name = name,
          .labels = {{kLicences, licences}},
          .allocatable = {{"pods", placement::Quantity::FromUnits(110)}}};
}

int Fail(const placement::Status& status) {
  std::cerr << status.ToString() << '\n';
  return 1;
}

}  // namespace

int main() {
  placement::EngineOptions options;
  options.registry.node["Licences"] = placement::FactoryOf<Licences>();
  options.profile.node_filters.emplace_back("Licences");
  const placement::Result<placement::Engine> engine = placement::Engine::Create(options);
  if (!engine.ok()) return Fail(engine.status());

  placement::Cache cache(engine->cache_options());
  const placement::Status status = cache.Apply({
      placement::Cluster{.name = "lab"},
      MakeNode("lab-1", "0"),
      MakeNode("lab-2", "2"),
      MakeNode("lab-3", "2"),
      placement::Pod{.cluster = "lab",
                     .name = "running",
                     .labels = {{kLicences, "1"}},
                     .spec = {.containers = {{.image = "solver:1"}}, .node_name = "lab-2"}},
  });
  if (!status.ok()) return Fail(status);

  placement::Request request{
      .workload = {.kind = "Job", .namespace_name = "default", .name = "solver"},
      .pod = placement::PodTemplate{.labels = {{kLicences, "1"}},
                                    .spec = {.containers = {{.image = "solver:1"}}}}};
  for (const std::int32_t replicas : {3, 4}) {
    request.replicas = replicas;
    const placement::Decision decision = engine->Decide(cache.GetSnapshot(), request);
    std::cout << replicas << " replicas:";
    if (decision.failure) std::cout << ' ' << decision.failure->message;
    for (const placement::ClusterDecision& cluster : decision.clusters) {
      for (const placement::NodeDecision& node : cluster.nodes) {
        std::cout << ' ' << node.name << " x" << node.replicas;
      }
    }
    std::cout << '\n';
  }
}
