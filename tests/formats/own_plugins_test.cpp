#include <fstream>
#include <sstream>
#include "placement/fleet_updater.hpp"
#include "placement/kinds.hpp"
#include "placement/plugin/cluster_plugin.hpp"
#include "placement/plugin/node_plugin.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "src/formats/kinds/trim.hpp"
#include "src/formats/text/yaml_parser.hpp"
#include "tests/formats/helpers.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {

namespace {

using Catch::Matchers::ContainsSubstring;

struct Licence {
  static constexpr ObjectKind kKind{.name = "Licence", .namespaced = true};
  std::string cluster, namespace_name, name;
  std::int32_t seats = 0;
};

struct SeatsArgs {
  std::int32_t least = 0;
};

struct Seats final : ClusterFilter, ClusterScorer {
  explicit Seats(const SeatsArgs& /*args*/) {}
  static Status Check(const SeatsArgs& args) {
    return args.least > 0 ? Status() : Status::Invalid("least", "is required");
  }
  void Filter(const Cycle& /*cycle*/, const ClusterBlock& /*clusters*/,
              Selection& /*selection*/) const override {}
  void Score(const Cycle& /*cycle*/, std::span<const Candidate> /*candidates*/,
             std::span<std::int32_t> /*scores*/) const override {}
};

Registry OwnRegistry() {
  Registry registry = BuiltInPlugins();
  registry.cluster["Seats"] = FactoryOf<Seats, SeatsArgs>();
  registry.arguments["Seats"] = [](const io::Value& args) -> std::any {
    return SeatsArgs{args["least"].Int32()};
  };
  registry.kinds.push_back(io::DefineKind<Licence>(
      "example.com/v1", "licences", "{spec: {seats}}",
      [](const io::Object& object) { return Licence{.seats = object.spec()["seats"].Int32()}; }));
  registry.exported_annotations = {"example.com/"};
  return registry;
}

std::string LicenceText(const std::string& name, const std::string& seats,
                        const std::string& type = "example.com/v1") {
  return "{apiVersion: " + type + ", kind: Licence, metadata: {name: " + name +
         ", annotations: {example.com/by: me, token: secret}}, spec: {key: secret, seats: " +
         seats + "}}\n";
}

TEST_CASE("A kind of one's own is loaded, replaced and deleted as the built-in ones are", "[io]") {
  Fixture fleet(EngineOptions{.registry = OwnRegistry()}, {TestCluster("a")});
  FleetUpdater updater(fleet.cache());
  const auto licences = [&] {
    std::string text;
    const Snapshot snapshot = fleet.GetSnapshot();
    for (const Licence* each : snapshot.FindCluster("a")->objects().List<Licence>("default"))
      text += each->name + std::to_string(each->seats);
    return text;
  };
  CHECK(ErrorOf(updater.Apply({.text = LicenceText("x", "1") + "---\n" + LicenceText("y", "2")})) ==
        "ok");
  CHECK(licences() == "x1y2");
  CHECK(ErrorOf(updater.Delete({.text = LicenceText("x", "1")})) == "ok");
  CHECK(licences() == "y2");
  CHECK(ErrorOf(updater.Replace("Licence", {.cluster = "a", .text = LicenceText("z", "3")})) ==
        "ok");
  CHECK_THAT(ErrorOf(updater.Apply({.text = LicenceText("z", "many")})),
             ContainsSubstring("Licence z: spec.seats: "));
  CHECK_THAT(ErrorOf(updater.Apply({.text = LicenceText("z", "4", "v1")})),
             ContainsSubstring("use example.com/v1"));
  CHECK(licences() == "z3");
}

TEST_CASE("An export keeps only the fields and annotations that were named", "[io]") {
  io::Tree tree;
  io::ParseYaml(LicenceText("x", "1"), tree);
  const io::KindTable kinds(Engine::Create({.registry = OwnRegistry()})->cache_options());
  CHECK(
      io::Trim(io::Object(io::Value(tree)), {}, kinds) ==
      R"({"apiVersion":"example.com/v1","kind":"Licence","metadata":{"name":"x","annotations":{"example.com/by":"me"}},"spec":{"seats":1}})");
}

TEST_CASE("The members' role follows from the table of kinds", "[io]") {
  std::stringstream sample;
  sample << std::ifstream(PLACEMENT_SOURCE_DIR "/samples/controller/member-rbac.yaml").rdbuf();
  INFO("To update it: placement rbac > samples/controller/member-rbac.yaml");
  CHECK(sample.str() == io::MemberRole({}));
  CHECK_THAT(io::MemberRole(OwnRegistry().kinds),
             ContainsSubstring(R"(["example.com"], resources: [licences])"));
}

TEST_CASE("A configuration switches any plugin on or off, with its arguments", "[io]") {
  const auto read = [](const std::string& plugins) {
    return ReadConfiguration(
        Text("{apiVersion: placement/v1, kind: EngineConfiguration, plugins: [" + plugins + "]}"),
        {.registry = OwnRegistry()});
  };
  const Profile profile = read(
                              "{name: Seats, weight: 7, args: {least: 2}}, {name: KarmadaRoom}, "
                              "{name: TaintToleration, level: Node, enabled: false}")
                              ->profile;
  CHECK(profile.cluster_filters.back() == "Seats");
  CHECK(profile.cluster_scorers.back().weight == 7);
  CHECK(std::any_cast<SeatsArgs>(profile.args.at("Seats")).least == 2);
  CHECK(profile.room == "KarmadaRoom");
  CHECK(std::ranges::count(profile.node_filters, "TaintToleration") == 0);
  CHECK(std::ranges::count(profile.node_scorers, "TaintToleration", &WeightedPlugin::name) == 0);
  CHECK(std::ranges::count(profile.cluster_filters, "TaintToleration") == 1);

  CHECK_THAT(ErrorOf(read("{name: Seats}")), ContainsSubstring("plugin Seats: least: is required"));
  CHECK_THAT(ErrorOf(read("{name: Seats, args: {least: few}}")),
             ContainsSubstring("plugins[0].args.least: "));
  CHECK_THAT(ErrorOf(read("{name: Seat}")), ContainsSubstring("did you mean"));
  CHECK_THAT(ErrorOf(read("{name: TaintToleration}")),
             ContainsSubstring("add level: Cluster or level: Node"));
  CHECK_THAT(ErrorOf(read("{name: NodePorts, weight: 2}")), ContainsSubstring("is not a scorer"));
  CHECK_THAT(ErrorOf(read("{name: Room, enabled: false}")),
             ContainsSubstring("cannot be switched off"));
}

}  // namespace

}  // namespace placement::testing
