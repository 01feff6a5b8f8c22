#include <fmt/format.h>

#include <any>
#include <string>
#include <vector>

#include "placement/plugin_args.hpp"
#include "tests/formats/helpers.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using Strings = std::vector<std::string>;

std::string Scheduler(const std::string& fields) {
  return "---\n{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, " +
         fields + "}\n";
}

std::string Plugins(const std::string& points) {
  return Scheduler("profiles: [{plugins: {" + points + "}}]");
}

std::string ArgsFor(const std::string& plugin, const std::string& args) {
  return Scheduler("profiles: [{pluginConfig: [{name: " + plugin + ", args: {" + args + "}}]}]");
}

std::string EngineWith(const std::string& fields) {
  return "---\n{apiVersion: placement/v1, kind: EngineConfiguration, " + fields + "}\n";
}

std::string Multiarch(const std::string& kind, const std::string& name, const std::string& spec) {
  return fmt::format(
      "---\n{{apiVersion: multiarch.openshift.io/v1beta1, kind: {}, metadata: {{name: {}}}, "
      "spec: {{{}}}}}\n",
      kind, name, spec);
}

std::string ClusterScoring(const std::string& scoring) {
  return Multiarch("ClusterPodPlacementConfig", "cluster",
                   "plugins: {nodeAffinityScoring: {" + scoring + "}}");
}

Configuration Read(const std::string& yaml, const ConfigurationOptions& options = {}) {
  Result<Configuration> read = ReadConfiguration(Text(yaml), options);
  REQUIRE(ErrorOf(read) == "ok");
  return *std::move(read);
}

template <typename Args>
Args ArgsOf(const std::string& plugin, const std::string& yaml) {
  return std::any_cast<Args>(Read(yaml).profile.args.at(plugin));
}

std::string Listed(const std::vector<WeightedPlugin>& plugins) {
  std::string text;
  for (const WeightedPlugin& plugin : plugins)
    text += fmt::format("{}:{} ", plugin.name, plugin.weight);
  return text;
}

TEST_CASE("Plugin lists are merged as kube-scheduler merges them", "[io]") {
  ConfigurationOptions options;
  options.profile.node_filters = {"NodeName", "NodeAffinity"};
  options.profile.node_scorers = {{"NodeAffinity", 2}, {"ImageLocality", 1}};
  struct Row {
    std::string name, plugins;
    Strings filters;
    std::string scorers;
  };
  const auto row = GENERATE(values<Row>({
      {"multiPoint disables everywhere",
       "multiPoint: {disabled: [{name: NodeAffinity}]}",
       {"NodeName"},
       "ImageLocality:1 "},
      {"multiPoint enables only where a plugin can run",
       "multiPoint: {disabled: [{name: '*'}], enabled: [{name: NodePorts}, {name: GpuPacking, "
       "weight: 4}, {name: TaintToleration}, {name: PrioritySort}]}",
       {"NodePorts", "TaintToleration"},
       "GpuPacking:4 TaintToleration:1 "},
      {"a weight of 0 is 1",
       "multiPoint: {enabled: [{name: NodeAffinity, weight: 0}]}",
       {"NodeName", "NodeAffinity"},
       "NodeAffinity:1 ImageLocality:1 "},
      {"a point beats multiPoint and puts its own first",
       "multiPoint: {enabled: [{name: ImageLocality, weight: 9}]}, "
       "score: {enabled: [{name: GpuPacking}, {name: ImageLocality, weight: 5}]}",
       {"NodeName", "NodeAffinity"},
       "ImageLocality:5 NodeAffinity:2 GpuPacking:1 "},
      {"a plugin need not reserve for itself",
       "reserve: {enabled: [{name: NodeOvercommitment}]}",
       {"NodeName", "NodeAffinity"},
       "NodeAffinity:2 ImageLocality:1 "},
      {"a star clears one point",
       "score: {disabled: [{name: '*'}]}",
       {"NodeName", "NodeAffinity"},
       ""},
  }));
  CAPTURE(row.name);
  const Configuration read = Read(Plugins(row.plugins), options);
  CHECK(read.profile.node_filters == row.filters);
  CHECK(Listed(read.profile.node_scorers) == row.scorers);
  CHECK(read.warnings.empty());
}

TEST_CASE("A scheduler setting that is not honoured gives one warning", "[io]") {
  struct Row {
    std::string text, warning;
  };
  const auto row = GENERATE(values<Row>({
      {Scheduler("leaderElection: {leaderElect: true}, extenders: [{urlPrefix: x}]"),
       "in.yaml:2: extenders are not called"},
      {Scheduler("percentageOfNodesToScore: 50"), "every node is scored"},
      {Scheduler("profiles: [{schedulerName: other}, {}]"), "only default-scheduler is used"},
      {Plugins("filter: {enabled: [{name: EBSLimits}], disabled: [{name: GCEPDLimits}]}, "
               "score: {enabled: [{name: VolumeBinding}]}, postFilter: {enabled: [{name: "
               "DynamicResources}]}"),
       "not checked: EBSLimits"},
      {Plugins("preScore: {disabled: [{name: NodeAffinity}]}"), "still in use: NodeAffinity"},

  }));
  CAPTURE(row.text);
  const Strings warnings = Read(row.text).warnings;
  REQUIRE(warnings.size() == 1);
  CHECK_THAT(warnings[0], ContainsSubstring(row.warning));
}

TEST_CASE("Node plugins get their arguments", "[io]") {
  const auto args_of = []<typename Args>(Args, const std::string& plugin, const std::string& args) {
    return ArgsOf<Args>(plugin, ArgsFor(plugin, args));
  };
  const auto fit = args_of(NodeResourcesFitArgs{}, "NodeResourcesFit", R"(
    kind: NodeResourcesFitArgs, ignoredResourceGroups: [example.com],
    scoringStrategy: {type: RequestedToCapacityRatio, resources: [{name: cpu}],
      requestedToCapacityRatio: {shape: [{utilization: 0, score: 0}, {utilization: 90, score: 8}]}})");
  CHECK(fit.strategy == NodeResourcesFitArgs::Strategy::kRequestedToCapacityRatio);
  CHECK(fit.resources.at(0).weight == 1);
  CHECK(fit.shape.at(1).utilization == 90);
  CHECK(fit.ignored_resource_groups == Strings{"example.com"});
  CHECK(args_of(BalancedAllocationArgs{}, "NodeResourcesBalancedAllocation",
                "resources: [{name: cpu}]")
            .resources == Strings{"cpu"});
  CHECK(args_of(NodeAffinityArgs{}, "NodeAffinity",
                "addedAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 3}]}")
            .added_preferred.at(0)
            .weight == 3);
  CHECK(args_of(PodTopologySpreadArgs{}, "PodTopologySpread",
                "defaultingType: List, defaultConstraints: [{maxSkew: 2, topologyKey: zone}]")
            .default_constraints.at(0)
            .max_skew == 2);
  CHECK(args_of(InterPodAffinityArgs{}, "InterPodAffinity", "hardPodAffinityWeight: 0")
            .hard_pod_affinity_weight == 0);
  CHECK(args_of(GpuPackingArgs{}, "GpuPacking", "resource: amd.com/gpu").resource == "amd.com/gpu");
}

TEST_CASE("EngineConfiguration sets ties, cluster scorers and overcommitment", "[io]") {
  ConfigurationOptions options;
  options.profile.cluster_scorers = {{"ClusterLocality", 3}, {"PreferredArchitecture", 1}};
  const Profile profile = Read(EngineWith(R"(
    ties: fair, overcommitment: {applyToUnscaledNodes: true},
    clusterScorers: [{name: PreferredArchitecture, enabled: false}, {name: ClusterLocality},
      {name: ClusterLabelValue, weight: 2, args: {label: cost, prefer: Lower}},
      {name: PreferredClusterAffinity, args: {terms: [{weight: 7, preference: {exclude: [a]}}]}}])"),
                               options)
                              .profile;
  CHECK(profile.ties == Ties::kFair);
  CHECK(Listed(profile.cluster_scorers) ==
        "ClusterLocality:3 ClusterLabelValue:2 PreferredClusterAffinity:1 ");
  CHECK(std::any_cast<ClusterLabelValueArgs>(profile.args.at("ClusterLabelValue")).prefer_lower);
  CHECK(std::any_cast<PreferredClusterAffinityArgs>(profile.args.at("PreferredClusterAffinity"))
            .terms.at(0)
            .weight == 7);
  CHECK(std::any_cast<NodeOvercommitmentArgs>(profile.args.at("NodeOvercommitment"))
            .apply_to_unscaled_nodes);
}

TEST_CASE("Architectures come from objects in any order", "[io]") {
  const auto args = ArgsOf<NodeAffinityScoringArgs>(
      "NodeAffinityScoring",
      EngineWith(R"(imageArchitectures: {plain: [s390x, amd64], index: [
        {os: linux, architecture: riscv64}, {platform: {os: linux, architecture: arm64, variant: v8}},
        {os: windows, architecture: amd64}, {os: unknown, architecture: unknown}, {digest: x},
        {architecture: s390x, annotations: {vnd.docker.reference.type: attestation-manifest}}]})") +
          Multiarch("PodPlacementConfig", "batch", "priority: 10, plugins: {}") +
          ClusterScoring("enabled: true, platforms: [{architecture: arm64, weight: 50}]"));
  CHECK(args.image_architectures.at("plain") == Strings{"amd64", "s390x"});
  CHECK(args.image_architectures.at("index") == Strings{"arm64", "riscv64"});
  CHECK(args.scoring->enabled);
  CHECK(args.scoring->platforms.at(0).weight == 50);
  CHECK(args.namespaced.at(0).namespace_name == "default");
  CHECK(args.namespaced.at(0).priority == 10);
}

TEST_CASE("A bad configuration is refused with its file and object", "[io]") {
  const std::string cluster = Multiarch("ClusterPodPlacementConfig", "cluster", "");
  const auto namespaced = [](const std::string& name, const std::string& spec) {
    return Multiarch("PodPlacementConfig", name, spec);
  };
  struct Row {
    std::string name, text, error;
  };
  const std::vector<Row> rows = {
      {"an unknown plugin", Plugins("score: {enabled: [{name: ImageLocalty}]}"),
       "in.yaml:2: KubeSchedulerConfiguration: profiles[0].plugins.score.enabled[0].name: "
       "there is no plugin \"ImageLocalty\"; did you mean \"ImageLocality\"?"},
      {"a plugin at the wrong point", Plugins("filter: {enabled: [{name: ImageLocality}]}"),
       "ImageLocality is not a filter plugin"},
      {"a slip in arguments", ArgsFor("NodeResourcesFit", "scoringStratgy: {}"),
       "did you mean \"scoringStrategy\"?"},
      {"a value that the plugin refuses", ArgsFor("InterPodAffinity", "hardPodAffinityWeight: 101"),
       "in.yaml:2: KubeSchedulerConfiguration: "},
      {"no default among profiles", Scheduler("profiles: [{schedulerName: a}, {schedulerName: b}]"),
       "exactly one must be default-scheduler"},
      {"two schedulers", Scheduler("") + Scheduler(""), "in.yaml:4: "},
      {"one setting twice", EngineWith("ties: fair") + EngineWith("ties: karmada"),
       "in.yaml:4: EngineConfiguration: ties: is configured twice"},
      {"an unknown scorer", EngineWith("clusterScorers: [{name: LeastAlocated}]"),
       "did you mean \"LeastAllocated\"?"},
      {"a scorer without its arguments", EngineWith("clusterScorers: [{name: ClusterLabelValue}]"),
       "clusterScorers[0].args: is required"},
      {"another kind", "{apiVersion: v1, kind: Pod}", "\"Pod\" is not a kind of configuration"},
      {"another name", Multiarch("ClusterPodPlacementConfig", "default", ""),
       "must be \"cluster\""},
      {"no cluster object", namespaced("a", "plugins: {}"), "needs a ClusterPodPlacementConfig"},
      {"no plugins", cluster + namespaced("a", ""), "spec.plugins: is required"},
      {"no switch", ClusterScoring("platforms: []"), "nodeAffinityScoring.enabled: is required"},
      {"no platforms", ClusterScoring("enabled: false, platforms: []"),
       "in.yaml:2: ClusterPodPlacementConfig cluster: "},
      {"a wrong architecture",
       ClusterScoring("enabled: true, platforms: [{architecture: x86_64, weight: 1}]"), "x86_64"},
      {"one priority twice",
       cluster + namespaced("a", "plugins: {}") + namespaced("b", "plugins: {}"),
       "in.yaml:6: PodPlacementConfig b: "},
  };
  for (const Row& row : rows) {
    CAPTURE(row.name);
    CHECK_THAT(ErrorOf(ReadConfiguration(Text(row.text))), ContainsSubstring(row.error));
  }
}

}  // namespace
}  // namespace placement::testing
