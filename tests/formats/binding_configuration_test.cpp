#include <any>
#include <memory>
#include <string>
#include <vector>

#include "placement/plugin/binding_plugin.hpp"
#include "placement/plugin_args.hpp"
#include "tests/formats/helpers.hpp"
#include "tests/remote/extender/loopback_server.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using Strings = std::vector<std::string>;

class Auditor final : public Permitter, public Binder {
 public:
  Verdict Permit(const BindContext& /*context*/) const override { return Verdict::Allow(); }
};

Result<Configuration> ReadFields(const std::string& fields,
                                 const ConfigurationOptions& options = {}) {
  return ReadConfiguration(
      Text("{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, " +
           fields + "}"),
      options);
}

TEST_CASE("The points of the binding cycle fill the profile's lists", "[io]") {
  ConfigurationOptions options;
  options.registry.node["Auditor"] = FactoryOf<Auditor>();
  const Strings gangs = {"Coscheduling"};
  const std::string on = ": {enabled: [{name: Coscheduling}]}";
  struct Row {
    std::string plugins;
    Strings reservers, permitters, binders;
    std::size_t warnings = 0;
  };
  const std::vector<Row> rows = {
      {"queueSort" + on + ", preFilter" + on + ", postFilter" + on + ", reserve" + on + ", permit" +
           on + ", postBind" + on,
       gangs, gangs},
      {"multiPoint: {disabled: [{name: Coscheduling}]}"},
      {"multiPoint: {enabled: [{name: Auditor}]}", gangs, {"Coscheduling", "Auditor"}, {"Auditor"}},
      {"permit: {disabled: [{name: '*'}], enabled: [{name: Auditor}]}", gangs, {"Auditor"}},
      {"preBind: {enabled: [{name: Auditor}]}, postBind: {enabled: [{name: Auditor}]}",
       gangs,
       gangs,
       {"Auditor"}},
      {"preBind: {enabled: [{name: Auditor}]}, bind: {disabled: [{name: Auditor}]}",
       gangs,
       gangs,
       {"Auditor"},
       1},
      {"reserve: {enabled: [{name: NodeOvercommitment}]}, bind: {enabled: [{name: DefaultBinder}]},"
       " postFilter: {enabled: [{name: DefaultPreemption}]}",
       gangs, gangs},
  };
  for (const Row& row : rows) {
    CAPTURE(row.plugins);
    const auto read = ReadFields("profiles: [{plugins: {" + row.plugins + "}}]", options);
    REQUIRE(ErrorOf(read) == "ok");
    CHECK(read->profile.reservers == row.reservers);
    CHECK(read->profile.permitters == row.permitters);
    CHECK(read->profile.binders == row.binders);
    CHECK(read->warnings.size() == row.warnings);
  }
  CHECK_THAT(ErrorOf(ReadFields("profiles: [{plugins: {permit: {enabled: [{name: NodeName}]}}}]")),
             ContainsSubstring("NodeName is not a permit plugin"));
}

TEST_CASE("Coscheduling gets its arguments", "[io]") {
  const auto read = ReadFields(R"(profiles: [{pluginConfig: [{name: Coscheduling, args:
    {permitWaitingTimeSeconds: 9, podGroupRejectPercentage: 0, podGroupBackoffSeconds: 3}}]}])");
  REQUIRE(ErrorOf(read) == "ok");
  const auto args = std::any_cast<CoschedulingArgs>(read->profile.args.at("Coscheduling"));
  CHECK(args.permit_waiting_seconds == 9);
  CHECK(args.reject_percentage == 0);
  CHECK_THAT(read->warnings.at(0), ContainsSubstring("podGroupBackoffSeconds is ignored"));
}

Result<HttpExtenderOptions> ReadExtender(const std::string& fields) {
  HttpExtenderOptions seen;
  const auto read = ReadFields("extenders: [{urlPrefix: '" + ClosedUrl() + "', " + fields + "}]",
                               {.make_extender = [&](const HttpExtenderOptions& options) {
                                 seen = options;
                                 return MakeHttpExtender(options);
                               }});
  if (!read.ok()) return read.status();
  CHECK(read->profile.extenders.size() == 1);
  CHECK(read->warnings.empty());
  return seen;
}

TEST_CASE("Every field of an extender is read", "[io]") {
  const auto options = ReadExtender(R"(
    filterVerb: f, prioritizeVerb: p, preemptVerb: e, bindVerb: b, weight: 3, enableHTTPS: false,
    nodeCacheCapable: true, ignorable: true,
    managedResources: [{name: example.com/a, ignoredByScheduler: true}, {name: example.com/b}],
    tlsConfig: {serverName: name, caFile: ca, certFile: crt, keyFile: key,
                caData: YQ==, certData: YWI=, keyData: "YWJj\nZGVm"})");
  REQUIRE(ErrorOf(options) == "ok");
  CHECK(Strings{options->filter_verb, options->prioritize_verb, options->preempt_verb,
                options->bind_verb} == Strings{"f", "p", "e", "b"});
  CHECK(options->weight == 3);
  CHECK(options->node_cache_capable);
  CHECK(options->ignorable);
  CHECK(options->managed_resources.at(0).ignored_by_scheduler);
  CHECK_FALSE(options->managed_resources.at(1).ignored_by_scheduler);
  const HttpExtenderOptions::Tls& tls = options->tls;
  CHECK(Strings{tls.server_name, tls.ca_file, tls.cert_file, tls.key_file} ==
        Strings{"name", "ca", "crt", "key"});
  CHECK(Strings{tls.ca_data, tls.cert_data, tls.key_data} == Strings{"a", "ab", "abcdef"});
  CHECK_FALSE(tls.insecure);
  CHECK(ReadExtender("tlsConfig: {insecure: true}")->tls.insecure);
}

TEST_CASE("A timeout is written as in Go", "[io]") {
  const auto [text, milliseconds] = GENERATE(table<std::string, int>({{"null", 5000},
                                                                      {"0s", 5000},
                                                                      {"250ms", 250},
                                                                      {"1m30s", 90'000},
                                                                      {"1.5s", 1500},
                                                                      {"1ns", 1}}));
  CHECK(ReadExtender("httpTimeout: " + text)->timeout.count() == milliseconds);
}

TEST_CASE("A bad extender is refused with its field", "[io]") {
  const std::string next = "}, {urlPrefix: '" + ClosedUrl() + "', ";
  const std::string manages = "managedResources: [{name: example.com/a}]";
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"filterVerbs: f", "did you mean \"filterVerb\"?"},
      {"prioritizeVerb: p", "in.yaml:1: KubeSchedulerConfiguration: extenders[0].weight: is 0"},
      {"}, {filterVerb: f", "extenders[1].urlPrefix: is required"},
      {"bindVerb: b" + next + "bindVerb: b", "extenders[1].bindVerb: is configured twice"},
      {manages + next + manages, "extenders[1].managedResources[0].name: is configured twice"},
      {"managedResources: [{name: cpu}]", "not an extended resource"},
      {"managedResources: [{name: kubernetes.io/x}]", "not an extended resource"},
      {"httpTimeout: 30", "\"30\" is not a duration"},
      {"httpTimeout: -1s", "is not a duration"},
      {"httpTimeout: 1.2.3s", "is not a duration"},
      {"httpTimeout: 25h", "is too long"},
      {"tlsConfig: {caData: 'a-b!'}", "tlsConfig.caData: is not base64"},
      {"tlsConfig: {caData: 'YQ='}", "is not base64"},
      {"tlsConfig: {caData: 'Y=Q='}", "is not base64"},
  };
  for (const auto& row : rows) {
    CHECK_THAT(ErrorOf(ReadExtender(row.first)), ContainsSubstring(row.second));
  }
}

TEST_CASE("enableHTTPS on a plain URL is a warning", "[io]") {
  const auto read = ReadFields("extenders: [{urlPrefix: '" + ClosedUrl() + "', enableHTTPS: true}]",
                               {.make_extender = MakeHttpExtender});
  REQUIRE(ErrorOf(read) == "ok");
  CHECK_THAT(read->warnings.at(0), ContainsSubstring("extenders[0] has enableHTTPS but an http"));
}

}  // namespace
}  // namespace placement::testing
