#include <lua.hpp>
#include <memory>
#include "placement/fleet_updater.hpp"
#include "src/formats/text/yaml_parser.hpp"
#include "src/formats/workloads/lua/call.hpp"
#include "tests/formats/manifests.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

namespace placement::testing {

namespace {

using Catch::Matchers::ContainsSubstring;

constexpr std::string_view kCountWidget =
    "local kube = require('kube') function GetReplicas(o) return o.spec.copies, "
    "kube.accuratePodRequirements(o.spec.pod) end";
constexpr std::string_view kReviseWidget =
    "function ReviseReplica(o, n) o.spec.copies = n return o end";

std::string Customizing(std::string_view name, std::string_view operation,
                        std::string_view script) {
  return YamlOf("config.karmada.io/v1alpha1 ResourceInterpreterCustomization", name,
                fmt::format("spec: {{target: {{apiVersion: example.com/v1, kind: Widget}}, "
                            "customizations: {{{}: {{luaScript: {:?}}}}}}}",
                            operation, script));
}

std::string WidgetOf(int copies, const std::string& pod = PodOf()) {
  return YamlOf("example.com/v1 Widget", "web",
                fmt::format("spec: {{copies: {}, pod: {}}}", copies, pod));
}

// The first result of the function f, whose body this is, or else the error.
std::string Evaluate(const std::string& body) {
  io::Tree object;
  io::ParseYaml("{list: [1, 2.5], text: x, empty: {}, none: ~}", object);
  const std::string source = "function f(o) " + body + " end";
  const Result<std::string> result = io::CatchInputError([&] {
    const io::lua::Reply reply = io::lua::RunScript({source, "f", io::Value(object)});
    return io::Value(reply.results, 1).String();
  });
  return result.ok() ? *result : result.status().ToString();
}

TEST_CASE("A script counts a kind, and the whole template behind its answer is placed",
          "[scripts]") {
  const std::string apart =
      PodOf("requests: {cpu: 1}",
            "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
            "[{topologyKey: kubernetes.io/hostname, labelSelector: {}}]}}");
  const std::string scripts = Customizing("count", "replicaResource", kCountWidget) +
                              Customizing("revise", "replicaRevision", kReviseWidget);
  const std::vector<Input> members = {MemberText("a", NodeWithCpus("n", 8) + NodeWithCpus("m", 8)),
                                      MemberText("b", NodeWithCpus("n", 8))};
  CHECK(Shares(PlaceManifests(members, WidgetOf(3, apart) + scripts).at(0)) == "a:2 b:1");
  CHECK(Shares(PlaceManifests(members, WidgetOf(4, apart) + scripts).at(0)) == "Unschedulable");

  SECTION("from the fleet too") {
    std::vector<Input> fleet = members;
    fleet.push_back(ControlPlaneText(scripts));
    CHECK(Shares(PlaceManifests(fleet, WidgetOf(3, apart)).at(0)) == "a:2 b:1");
  }
  SECTION("without ReviseReplica it is not divided") {
    CHECK(Shares(PlaceManifests(members, WidgetOf(3, apart) +
                                             Customizing("count", "replicaResource", kCountWidget))
                     .at(0)) == "Unschedulable");
  }
  SECTION("a requirement that the script has changed stands alone, and the first name wins") {
    const std::string doubled = Customizing(
        "a-first", "replicaResource",
        "function GetReplicas(o) local r = require('kube').accuratePodRequirements(o.spec.pod) "
        "r.resourceRequest.cpu = 4 return 6.9, r end");
    CHECK(Shares(PlaceManifests(members, WidgetOf(1, apart) + scripts + doubled).at(0)) ==
          "a:4 b:2");
  }
  SECTION("components come before replicas") {
    const std::string parts =
        Customizing("parts", "componentResource",
                    "function GetComponents(o) return {{name = 'head', replicas = 1, "
                    "replicaRequirements = {resourceRequest = {cpu = '7'}}}, "
                    "{name = 'rest', replicas = 1, replicaRequirements = {resourceRequest = {cpu = "
                    "7.5}}}} end");
    const Decision decision = PlaceManifests(members, WidgetOf(1) + scripts + parts).at(0);
    CHECK(Shares(decision) == "a:0");
    CHECK_THAT(decision.warnings.at(0), ContainsSubstring("revise it to 0"));
  }
}

TEST_CASE("A script that fails takes only its own request with it, and is named", "[scripts]") {
  const auto [operation, script, cause] = GENERATE(table<std::string, std::string, std::string>({
      {"replicaResource", "function GetReplicas(o) while true do end end", "ran out of steps"},
      {"replicaResource", "function GetReplicas(o", "script:1:"},
      {"replicaResource", "x = 1", "no such function"},
      {"replicaResource", "function GetReplicas(o) return 'many' end", "not a number"},
      {"replicaResource", "function GetReplicas(o) return -1 end", "GetReplicas"},
      {"replicaResource",
       "function GetReplicas(o) return 1, {resourceRequest = {cpu = 'lots'}} end",
       "resourceRequest.cpu"},
      {"replicaRevision", "function ReviseReplica(o, n) o.none.x = n end", "ReviseReplica"},
      {"componentResource", "function GetComponents(o) return {{name = 'a'}, {name = 'a'}} end",
       "must be unique"},
  }));
  CAPTURE(script);
  const std::vector<Decision> decisions = PlaceManifests(
      {MemberText("a", NodeWithCpus("n", 8))},
      Customizing("broken", operation, script) +
          Customizing("count", "replicaResource", kCountWidget) + WidgetOf(1) + DeploymentOf(1));
  REQUIRE(Shares(decisions.at(0)) == "UnknownWorkload");
  CHECK_THAT(decisions[0].failure->message,
             ContainsSubstring("\"broken\"") && ContainsSubstring(cause));
  CHECK(Shares(decisions.at(1)) == "a:1");
}

TEST_CASE("A binding follows the scripts that come and go in a cache", "[scripts]") {
  Fixture fixture(DefaultProfile());
  FleetUpdater updater(fixture.cache());
  const auto pod = [&] { return fixture.GetSnapshot().Bindings().at(0)->pod.value().spec; };
  REQUIRE(updater
              .Apply(ControlPlaneText(
                  WidgetOf(2) +
                  BindingOf("example.com/v1 Widget",
                            "replicas: 2, replicaRequirements: {resourceRequest: {cpu: 1}}")))
              .ok());
  CHECK(pod().is_summary);
  CHECK(fixture.GetSnapshot().Bindings().at(0)->missing_facts.at(0).what == "workload");
  const Input scripts = Text(Customizing("count", "replicaResource", kCountWidget) +
                             Customizing("revise", "replicaRevision", kReviseWidget))
                            .front();
  REQUIRE(updater.Apply(scripts).ok());
  CHECK(pod().containers.at(0).image == "app:1");
  CHECK(fixture.GetSnapshot().Bindings().at(0)->missing_facts.empty());
  REQUIRE(updater.Delete(scripts).ok());
  CHECK(pod().is_summary);
}

TEST_CASE("A script has Karmada's libraries, and nothing that reaches outside", "[scripts]") {
  const auto [body, result] = GENERATE(table<std::string, std::string>({
      {"return o.list[1] + o.list[2] .. o.text .. tostring(o.none)", "3.5xnil"},
      {"return require('kube').resourceAdd('1Gi', nil, '512Mi')", "1536Mi"},
      {"return require('kube').getResourceQuantity('500m')", "0.5"},
      {"return require('kube').resourceAdd(1)", "takes strings"},
      {"return require('kube').accuratePodRequirements({spec = {containers = {{}}}}) == nil",
       "true"},
      {"return require('kube').getPodDependencies({spec = {volumes = {{secret = {secretName = "
       "'s'}}}}}, 'n')[1].name .. '!'",
       "s!"},
      {"return os.time() .. os.date('%Y') .. os.time{year = 1970, month = 1, day = 1, hour = 1}",
       "019703600"},
      {"return tostring({}) .. tostring(io) .. tostring(os.getenv) .. tostring(coroutine) .. "
       "tostring(debug)",
       "tablenilnilnilnil"},
      {"return require('io')", "no module io"},
      {"return loadstring('return 1')", "loadstring is not available"},
      {"return ('x'):rep(9)", "rep is not available"},
      {"return math.random()", "random is not available"},
      {"local t = {} t.t = t return t", "contains itself"},
      {"local s = 'x' while true do s = s .. s end", "ran out of memory"},
      {"local t = {} for i = 1, 1e9 do t[i] = {} end", "ran out of"},
      {"local function r() return 1 + r() end return r()", "ran out of"},
      {"while true do pcall(function() while true do end end) end", "ran out of steps"},
      {"xpcall(function() while true do end end, function() while true do end end)",
       "ran out of steps"},
      {"return ('aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa'):find('a*a*a*a*a*a*a*a*a*a*a*a*b')",
       "ran out of steps"},
  }));
  CAPTURE(body);
  CHECK_THAT(Evaluate(body), ContainsSubstring(result));
}

TEST_CASE("A compiled script is refused, and no call sees another's globals", "[scripts]") {
  io::Tree object;
  io::ParseYaml("{}", object);
  CHECK_THAT(ErrorOf(io::CatchInputError([&] {
               return io::lua::RunScript({"\033Lua", "f", io::Value(object)});
             })),
             ContainsSubstring("not source text"));
  for (int i = 0; i < 2; ++i) CHECK(Evaluate("calls = (calls or 0) + 1 return calls") == "1");
}

TEST_CASE("Patterns match as they do in Lua's own string library", "[scripts]") {
  const std::unique_ptr<lua_State, decltype(&lua_close)> plain(luaL_newstate(), lua_close);
  luaL_openlibs(plain.get());
  const std::vector<std::string> atoms = {"a",     "b",    ".",      "%d",   "%a",
                                          "%W",    "%p",   "%s",     "[ab]", "[^a]",
                                          "[%d-]", "[]a]", "[0-9b]", "%.",   "%("};
  const std::vector<std::string> repeats = {"", "", "*", "+", "-", "?"};
  const std::vector<std::string> others = {"()", "%b()", "%f[%w]", "$", "(.)%1"};
  ForEachSeed(40, [&](Random& random) {
    const auto pick = [&](const auto& from) {
      return from[random.Between<std::size_t>(0, from.size() - 1)];
    };
    std::string body =
        "local all = {} local function say(...) for i = 1, select('#', ...) do all[#all + 1] = "
        "tostring((select(i, ...))) end end ";
    for (int i = 0; i < 50; ++i) {
      std::string text;
      for (auto left = random.Between(0, 9); left > 0; --left)
        text += pick(std::string_view("aab12 .()-]"));
      std::string pattern = random.Between(0, 4) == 0 ? "^" : "";
      for (auto left = random.Between(0, 4); left > 0; --left) {
        const std::string item = pick(atoms) + pick(repeats);
        const auto form = random.Between(0, 5);
        pattern += form == 0 ? pick(others) : form == 1 ? "(" + item + ")" : item;
      }
      body += fmt::format(
          "do local s, p = '{}', '{}' say(s, p, s:find(p, {})) say(s:match(p)) say(s:find(p, 1, "
          "true)) for a, b in s:gmatch(p) do say(a, b) end end ",
          text, pattern, random.Between(-3, 4));
    }
    body += "return table.concat(all, '|')";
    REQUIRE(luaL_loadstring(plain.get(), body.c_str()) == 0);
    REQUIRE(lua_pcall(plain.get(), 0, 1, 0) == 0);
    CHECK(Evaluate(body) == lua_tostring(plain.get(), -1));
    lua_pop(plain.get(), 1);
  });
}

}  // namespace

}  // namespace placement::testing
