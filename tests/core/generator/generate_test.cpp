#include "src/frontends/cli/generate.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <variant>

#include "placement/engine.hpp"
#include "placement/plugin/fleet_view.hpp"
#include "src/core/generator/bindings.hpp"
#include "tests/formats/helpers.hpp"
#include "tests/support/random.hpp"

namespace placement::testing {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;
using cli::GenerateOptions;
using generator::BoundFleet;

// Runs a shell script in `folder`, where `placement` is the binary. Both streams go to "log".
int Shell(const TempFolder& folder, const std::string& script) {
  const int status =
      std::system(fmt::format("cd '{}' && PATH='{}':$PATH && ({}) >log 2>&1", folder.path(),
                              fs::path(PLACEMENT_BINARY).parent_path().string(), script)
                      .c_str());
  REQUIRE(WIFEXITED(status));
  return WEXITSTATUS(status);
}

TEST_CASE("Sizes are read as people type them", "[generate]") {
  const auto nodes = [](const std::string& text) {
    const auto recipe = cli::ReadRecipe({.folder = "d", .nodes = text});
    return recipe.ok() ? recipe->nodes : -1;
  };
  for (const char* text :
       {"500000", "500k", "500K", "0.5M", ".5m", "500,000", "500_000", " 500k"}) {
    CAPTURE(text);
    CHECK(nodes(text) == 500'000);
  }
  for (const char* text : {"", "k", "-5", "500.000", "1,5k", "5,00", ",500", "1.0005k", "1Mi", "6M",
                           "1.2.3k", "99999999999999999999999"}) {
    CAPTURE(text);
    CHECK(nodes(text) == -1);
  }
  CHECK(nodes("7") == 7);
}

TEST_CASE("Flags that cannot be met are refused by name", "[generate]") {
  auto [options, error] = GENERATE(table<GenerateOptions, std::string>({
      {{.seed = "-1"}, R"(--seed: "-1" is not a whole number)"},
      {{.clusters = "0"}, R"(--clusters: "0" is not a whole number from 1 to 100000)"},
      {{.clusters = "3", .regions = "4"}, "--regions: 4 regions need at least as many clusters"},
      {{.clusters = "30", .nodes = "5"}, "--nodes: is the total of all 30 clusters"},
      {{.nodes = "0", .pods_per_node = "2"}, "--pods-per-node: needs nodes"},
      {{.nodes = "1M", .pods_per_node = "50"}, "the most is 25000000"},
      {{.replicas = "9-3"}, R"(--replicas: "3" is not a whole number from 9)"},
      {{.replicas = "3-"}, "write it as 5 or 3-40"},
      {{.mix = "dinamic=1"}, R"(did you mean "dynamic"?)"},
      {{.mix = "static=0"}, "--mix: all odds are 0"},
      {{.mix = "static,static=2"}, "--mix: static is given twice"},
  }));
  options.folder = "d";
  CHECK_THAT(ErrorOf(cli::ReadRecipe(options)), ContainsSubstring(error));
}

TEST_CASE("The mix and the range shape every request", "[generate]") {
  const auto recipe =
      cli::ReadRecipe({.folder = "d", .replicas = "5-6", .mix = "aggregated, static=3"});
  std::set<std::pair<Division, int>> seen;
  for (const Request& request : generator::GenerateRequests(recipe->fleet, 100)) {
    seen.emplace(request.placement.division, request.replicas);
  }
  CHECK(seen == decltype(seen){{Division::kAggregated, 5},
                               {Division::kAggregated, 6},
                               {Division::kStaticWeight, 5},
                               {Division::kStaticWeight, 6}});
}

TEST_CASE("Bindings, pods, nodes and summaries agree", "[generate]") {
  ForEachSeed(5, [](Random& random) {
    const generator::GeneratorOptions options{.seed = random.Bits(),
                                              .clusters = 6,
                                              .regions = 3,
                                              .nodes_per_cluster = 12,
                                              .pods_per_node = 2};
    const Result<BoundFleet> fleet = BoundFleet::Create(options, {.count = 50});
    REQUIRE(ErrorOf(fleet) == "ok");
    REQUIRE(fleet->bindings().size() == 50);

    std::map<std::string, int> bound;  // By cluster, namespace and workload.
    for (const Request& binding : fleet->bindings()) {
      CHECK(binding.applied_on.size() == binding.previous.size());
      for (const auto& [cluster, replicas] : binding.previous) {
        if (replicas == 0) continue;
        bound[cluster + binding.workload.namespace_name + binding.workload.name] = replicas;
      }
    }
    std::map<std::string, int> running;
    for (int index = 0; index < options.clusters; ++index) {
      std::map<std::string, ResourceList> free;
      std::set<std::string> names;
      ResourceList used;
      const auto cluster = fleet->StreamCluster(index, [&](const Change& member) {
        if (const Node* node = std::get_if<Node>(&member)) {
          free[node->name] = node->allocatable;
          return true;
        }
        const Pod& pod = std::get<Pod>(member);
        REQUIRE(names.insert(pod.name).second);
        ResourceList needs = EffectiveRequests(pod.spec);
        needs["pods"] = Quantity::FromUnits(1);
        for (const auto& [resource, amount] : needs) {
          used[resource] += amount;
          Quantity& left = free.at(pod.spec.node_name).at(resource);
          left = left - amount;
          REQUIRE(left.millis() >= 0);
        }
        const std::string& app = pod.labels.at("app");
        if (pod.name.starts_with(app + "-")) ++running[pod.cluster + pod.namespace_name + app];
        return true;
      });
      CHECK(cluster.value_or(Cluster{}).summary.value_or(ResourceSummary{}).allocated == used);
    }
    CHECK(running == bound);
  });
}

TEST_CASE("A written fleet gives the decisions of the generated one", "[generate]") {
  const auto [seed, nodes] =
      GENERATE(table<std::string, std::string>({{"1", "0"}, {"2", "203"}, {"3", "150"}}));
  const TempFolder folder;
  REQUIRE(
      Shell(folder,
            fmt::format("placement generate -o d --seed {} --nodes {} --clusters 12 --bindings 60",
                        seed, nodes)) == 0);
  const auto recipe =
      cli::ReadRecipe({.folder = "d", .seed = seed, .clusters = "12", .nodes = nodes});
  const Engine engine = *Engine::Create();
  Cache made(engine.cache_options());
  REQUIRE(BoundFleet::Create(recipe->fleet, {.count = 60})->Fill(made).ok());
  Cache loaded(engine.cache_options());
  REQUIRE(LoadFleet({{.path = folder.path() + "/d/fleet"}}, loaded)->notes.empty());

  std::size_t node_count = 0;
  const Snapshot snapshot = loaded.GetSnapshot();
  for (const ClusterInfo& cluster : snapshot.Clusters()) node_count += cluster.node_count();
  CHECK(std::to_string(node_count) == nodes);
  REQUIRE(snapshot.Bindings().size() == 60);

  const auto decide = [&](const Snapshot& fleet, std::vector<Request> requests) {
    for (Request& request : requests) request.workload.kind = "Deployment";
    for (const Request* binding : fleet.Bindings()) requests.emplace_back(*binding).fresh = true;
    std::vector<std::string> lines;
    for (const Decision& each : engine.Run(fleet, requests).decisions)
      lines.push_back(ToJson(each));
    return lines;
  };
  CHECK(decide(snapshot, ReadRequests({{.path = folder.path() + "/d/requests.jsonl"}})->requests) ==
        decide(made.GetSnapshot(), generator::GenerateRequests(recipe->fleet, recipe->requests)));
}

TEST_CASE("A realistic fleet has charts, whose running pods keep their own rules", "[generate]") {
  const TempFolder folder;
  REQUIRE(Shell(folder, "placement generate -o d --realistic --nodes 90 --clusters 2") == 0);
  const auto recipe =
      cli::ReadRecipe({.folder = "d", .clusters = "2", .nodes = "90", .realistic = true});
  const Engine engine = *Engine::Create();
  Cache made(engine.cache_options());
  std::set<std::pair<std::string, std::string>> seats;
  for (const int index : {0, 1}) {
    const ChangeBatch objects = generator::GenerateCluster(recipe->fleet, index);
    REQUIRE(made.Apply(objects).ok());
    for (const Change& change : objects) {
      if (const auto* node = std::get_if<Node>(&change)) {
        REQUIRE(node->labels.size() == 50);
        REQUIRE(node->images.size() == 50);
      } else if (const auto* pod = std::get_if<Pod>(&change)) {
        REQUIRE(seats.emplace(pod->spec.node_name, pod->labels.at("app.kubernetes.io/instance"))
                    .second);
      }
    }
  }
  Cache loaded(engine.cache_options());
  REQUIRE(LoadFleet({{.path = folder.path() + "/d/fleet"}}, loaded)->notes.empty());
  const Snapshot snapshot = loaded.GetSnapshot();
  const FleetView fleet(snapshot);
  CHECK(fleet.cluster(*fleet.Find("member1")).quotas("team59").size() == 1);
  const auto requests = ReadRequests({{.path = folder.path() + "/d/requests.jsonl"}})->requests;
  CHECK(requests.at(0).pod->spec.pod_anti_affinity.required.size() == 1);
  for (const Request& each : requests) {
    Decision from_files = engine.Decide(snapshot, each);
    from_files.snapshot = made.GetSnapshot().version();
    CHECK(ToJson(from_files) == ToJson(engine.Decide(made.GetSnapshot(), each)));
  }
}

TEST_CASE("generate writes a whole folder or nothing", "[generate]") {
  struct Row {
    std::string name, script;
    int status;
    std::string log, left;
  };
  const auto row = GENERATE(values<Row>({
      {"the seed alone decides the bytes",
       "g() { placement generate --clusters 300 --nodes 5k --bindings 50 \"$@\"; }; mkdir d; "
       "g -o d/a --threads 1 && g -o d/b --threads 4 && g -o d/c --seed 2 && "
       "diff -r d/a d/b && ! cmp d/a/fleet/bindings.jsonl d/c/fleet/bindings.jsonl",
       0, "300 clusters in 10 regions, 5000 nodes", "a b c "},
      {"the suggested command runs", R"(placement generate -o "d/it's here" | grep ' place ' | sh)",
       0, "Placed 20 of 20", "it's here "},
      {"an empty folder is used", "mkdir d; placement generate -o d/", 0,
       "Try:", "fleet requests.jsonl "},
      {"a folder in use is kept", "mkdir d; touch d/mine; placement generate -o new/../d", 2,
       "not an empty folder", "mine "},
      {"too many bindings", "placement generate -o d/e --nodes 2 --bindings 1k", 2,
       "of 1000 bindings fit", "none"},
      {"a write fails", "trap '' XFSZ; ulimit -f 8; placement generate -o d/e", 2,
       "cannot be written: File too large", "none"},
      {"an interrupt",
       "placement generate -o d --nodes 5M & "
       "while kill -0 $! && [ ! -d d/.unfinished/fleet ]; do sleep 0.01; done; kill -INT $!; wait "
       "$!",
       130, "interrupted", "none"},
  }));
  CAPTURE(row.name);
  const TempFolder folder;
  CHECK(Shell(folder, row.script) == row.status);
  CHECK_THAT(folder.Read("log"), ContainsSubstring(row.log));
  Shell(folder, "if [ -e d ]; then ls -A d | tr '\\n' ' '; else printf none; fi");
  CHECK(folder.Read("log") == row.left);
}

}  // namespace
}  // namespace placement::testing
