#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include <thread>
#include "tests/remote/extender/helpers.hpp"
#include "tests/remote/extender/loopback_server.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using Json = nlohmann::json;
using Strings = std::vector<std::string>;

Json LastBody(const LoopbackServer& server) { return Json::parse(server.calls().back().body); }

const Extender::VictimsByNode kCandidates = {
    {"a", {{{"v1", "Pod", "batch", "x"}, {"batch/v1", "Job", "batch", "y"}}, 1}},
    {"b", {{{"v1", "Pod", "batch", "z"}}, 0}}};

TEST_CASE("A cache-capable extender is posted names", "[http]") {
  LoopbackServer server;
  server.On("v1/filter", {"{}"});
  HttpExtenderOptions options = server.options();
  options.url_prefix += "/v1//";
  const Subject subject{.cluster = "eu\r\nHost: elsewhere%41"};
  REQUIRE(ErrorOf(Connect(options)->Filter(subject.question())) == "ok");

  const LoopbackServer::Call call = server.calls().at(0);
  CHECK(call.path == "/v1/filter");
  CHECK(call.content_type == "application/json");
  // The server undoes escapes. A raw name would end at the line break, and its %41 would be an A.
  CHECK(call.cluster == subject.cluster);
  CHECK(LastBody(server) == Json::parse(R"({
    "Pod": {"metadata": {"namespace": "shop", "name": "web", "uid": "u1"}, "status": {},
            "spec": {"priority": 0, "preemptionPolicy": "PreemptLowerPriority"}},
    "Nodes": null, "NodeNames": ["a", "b", "c"]})"));
}

TEST_CASE("A call to an extender ends at the deadline, or when asked to stop", "[http]") {
  LoopbackServer server;
  server.On("filter", {.hangs = true});
  HttpExtenderOptions options = server.options();
  options.timeout = std::chrono::hours(1);
  const Subject subject;
  Extender::Question question = subject.question();
  question.deadline = Deadline::After(std::chrono::milliseconds(20));
  CHECK(Connect(options)->Filter(question).status().code() == Status::Code::kDeadlineExceeded);

  std::stop_source source;
  question.deadline = {.stop = source.get_token()};
  const std::jthread stopper([&, before = server.calls().size()] {
    while (server.calls().size() == before) std::this_thread::yield();
    source.request_stop();
  });
  CHECK(Connect(options)->Filter(question).status().code() == Status::Code::kCancelled);

  options.url_prefix = ClosedUrl();
  CHECK(Connect(options)->Filter(subject.question()).status().code() == Status::Code::kUnavailable);
}

TEST_CASE("Any other extender is posted whole nodes", "[http]") {
  LoopbackServer server;
  server.On("prioritize", {R"([{"host": "a", "score": 8}, {"Host": "b", "SCORE": 5, "x": []}])"});
  HttpExtenderOptions options = server.options();
  options.node_cache_capable = false;
  const Subject subject{.nodes = {{.name = "a",
                                   .labels = {{"disk", "ssd"}},
                                   .taints = {{"gpu", "", TaintEffect::kNoExecute}},
                                   .unschedulable = true,
                                   .allocatable = {{"cpu", Quantity::FromMillis(1500)},
                                                   {"memory", Quantity::FromUnits(1LL << 60)}},
                                   .images = {{"web:2", 70}}},
                                  {.name = "b"}}};
  const auto scores = Connect(options)->Prioritize(subject.question());
  REQUIRE(ErrorOf(scores) == "ok");
  REQUIRE(scores->size() == 2);
  CHECK(scores->at(0).node == "a");
  CHECK(scores->at(0).score == 8);
  CHECK(scores->at(1).score == 5);

  const Json body = LastBody(server);
  CHECK(body.at("NodeNames").is_null());
  CHECK(body.at("Nodes") == Json::parse(R"({"metadata": {}, "items": [
    {"metadata": {"name": "a", "labels": {"disk": "ssd"}},
     "spec": {"taints": [{"key": "gpu", "effect": "NoExecute"}], "unschedulable": true},
     "status": {"allocatable": {"cpu": "1500m", "memory": "1Ei"},
                "capacity": {"cpu": "1500m", "memory": "1Ei"},
                "images": [{"names": ["web:2"], "sizeBytes": 70}]}},
    {"metadata": {"name": "b"}, "spec": {}, "status": {}}]})"));
}

TEST_CASE("A pod reaches an extender as it was written, with the API server's defaults", "[http]") {
  Json pod = Json::parse(R"({"apiVersion": "v1", "kind": "Pod",
    "metadata": {"namespace": "shop", "name": "web", "uid": "u1", "labels": {"app": "web"}},
    "spec": {
      "containers": [{"name": "main0", "image": "web:2",
        "resources": {"requests": {"cpu": "250m"}, "limits": {"cpu": "1", "example.com/fpga": "2"}},
        "ports": [{"containerPort": 53, "protocol": "UDP", "hostIP": "127.0.0.1"}]}],
      "initContainers": [{"name": "init0", "restartPolicy": "Always"}],
      "overhead": {"memory": "1000"}, "resources": {"limits": {"cpu": "2"}}, "hostNetwork": true,
      "nodeName": "a", "nodeSelector": {"disk": "ssd"},
      "priority": 7, "priorityClassName": "high", "preemptionPolicy": "Never",
      "tolerations": [{"operator": "Exists"},
                      {"key": "k", "value": "v", "effect": "PreferNoSchedule"}],
      "topologySpreadConstraints": [{"topologyKey": "zone", "maxSkew": 2, "minDomains": 3,
        "whenUnsatisfiable": "DoNotSchedule", "labelSelector": {}, "matchLabelKeys": ["app"],
        "nodeAffinityPolicy": "Ignore", "nodeTaintsPolicy": "Honor"}],
      "affinity": {
        "nodeAffinity": {
          "requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [
            {"matchExpressions": [{"key": "cores", "operator": "Gt", "values": ["4"]}]},
            {"matchFields": [{"key": "metadata.name", "operator": "NotIn", "values": ["b"]}]}]},
          "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 3,
            "preference": {"matchExpressions": [{"key": "spot", "operator": "DoesNotExist"}]}}]},
        "podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [
          {"topologyKey": "zone", "labelSelector": {"matchLabels": {"app": "db"}},
           "namespaces": ["data"], "namespaceSelector": {}, "mismatchLabelKeys": ["tenant"]}]},
        "podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [
          {"weight": 9, "podAffinityTerm": {"topologyKey": "rack"}}]}}}})");
  const Result<LoadedRequests> loaded = ReadRequests(Text(pod.dump(), "pod.json"));
  REQUIRE(ErrorOf(loaded) == "ok");
  const Subject subject{.request = loaded->requests.at(0), .pod = *loaded->requests.at(0).pod};
  LoopbackServer server;
  server.On("filter", {"{}"});
  REQUIRE(ErrorOf(Connect(server.options())->Filter(subject.question())) == "ok");

  Json& container = pod["spec"]["containers"][0];
  container["resources"]["requests"]["example.com/fpga"] = "2";
  container["ports"][0]["hostPort"] = 53;
  const Json sent = LastBody(server).at("Pod");
  CHECK(sent.at("metadata") == pod.at("metadata"));
  CHECK(sent.at("spec") == pod.at("spec"));
}

TEST_CASE("A filter's survivors are its names, else its nodes, else none", "[http]") {
  const std::string nodes = R"("nodes": {"ITEMS": [{"Metadata": {"Name": "b"}}]})";
  struct Row {
    std::string name;
    bool cache_capable;
    std::string reply;
    Strings passed;
  };
  const auto row = GENERATE_COPY(values<Row>({
      {"names beat nodes", true, R"({"nodenames": ["a"], )" + nodes + "}", {"a"}},
      {"so does an empty list of them", true, R"({"NodeNames": [], )" + nodes + "}", {}},
      {"null names do not", true, R"({"NodeNames": null, "Error": "", )" + nodes + "}", {"b"}},
      {"names need a cache", false, R"({"NodeNames": ["a"], )" + nodes + "}", {"b"}},
      {"failures alone pass nothing", true, R"({"FailedNodes": {"a": "busy"}})", {}},
      {"nor does null", true, "null", {}},
      {"brackets in text are not nesting",
       true,
       R"({"NodeNames": ["c"], "x": "\")" + std::string(200, '[') + "\"}",
       {"c"}},
  }));
  CAPTURE(row.name);
  LoopbackServer server;
  server.On("filter", {row.reply});
  HttpExtenderOptions options = server.options();
  options.node_cache_capable = row.cache_capable;
  const auto answer = Connect(options)->Filter(Subject().question());
  REQUIRE(ErrorOf(answer) == "ok");
  CHECK(answer->passed == row.passed);
}

TEST_CASE("Of a node's two failures the unresolvable one counts", "[http]") {
  LoopbackServer server;
  server.On("filter", {R"({"FailedAndUnresolvableNodes": {"b": "no device"},
                           "FailedNodes": {"a": "busy", "b": "busy"}})"});
  const auto answer = Connect(server.options())->Filter(Subject().question());
  REQUIRE(ErrorOf(answer) == "ok");
  CHECK(answer->reasons == std::map<std::string, std::string>{{"a", "busy"}, {"b", "no device"}});
}

TEST_CASE("Victims go out and come back as namespace/name", "[http]") {
  LoopbackServer server;
  server.On("preempt", {R"({"nodeNameToMetaVictims":
    {"a": {"pods": [{"uid": "batch/y"}, {"UID": "other/w"}], "numPDBViolations": 2}}})"});
  HttpExtenderOptions options = server.options();
  options.node_cache_capable = GENERATE(true, false);
  const auto accepted = Connect(options)->Preempt(Subject().question(), kCandidates);
  REQUIRE(ErrorOf(accepted) == "ok");
  REQUIRE(accepted->size() == 1);
  CHECK(accepted->at("a").budget_violations == 2);
  CHECK(accepted->at("a").pods ==
        std::vector<ObjectRef>{{"batch/v1", "Job", "batch", "y"}, {"v1", "Pod", "other", "w"}});

  const Json body = LastBody(server);
  CHECK(body.at("Pod").at("metadata").at("name") == "web");
  if (options.node_cache_capable) {
    CHECK(body.at("NodeNameToVictims").is_null());
    CHECK(body.at("NodeNameToMetaVictims") == Json::parse(R"({
      "a": {"Pods": [{"UID": "batch/x"}, {"UID": "batch/y"}], "NumPDBViolations": 1},
      "b": {"Pods": [{"UID": "batch/z"}], "NumPDBViolations": 0}})"));
  } else {
    CHECK(body.at("NodeNameToMetaVictims").is_null());
    CHECK(body.at("NodeNameToVictims").at("b") == Json::parse(R"({"NumPDBViolations": 0, "Pods": [
      {"metadata": {"namespace": "batch", "name": "z", "uid": "batch/z"},
       "spec": {"nodeName": "b"}, "status": {}}]})"));
  }
}

TEST_CASE("Bind names the pod, its node and its cluster", "[http]") {
  LoopbackServer server;
  server.On("bind", {R"({"Error": ""})"});
  CHECK(Connect(server.options())->Bind({Subject().request, "eu", "a"}).ToString() == "ok");
  CHECK(server.calls().at(0).cluster == "eu");
  CHECK(LastBody(server) ==
        Json::parse(R"({"PodName": "web", "PodNamespace": "shop", "PodUID": "u1", "Node": "a"})"));
}

TEST_CASE("A reply that breaks the protocol is a failure", "[http]") {
  struct Row {
    std::string verb, reply, error;
  };
  const auto row = GENERATE(values<Row>({
      {"filter", "", "the reply is not JSON"},
      {"filter", "<html>", R"(the reply is not JSON: "<html>")"},
      {"filter", R"({"NodeNames": ["a")", "the reply is not JSON"},
      {"filter", std::string(101, '[') + std::string(101, ']'), "nested over 100 levels"},
      {"filter", "[]", "expected an object in the reply, found a JSON array"},
      {"filter", R"({"NodeNames": "a"})", "expected an array in NodeNames"},
      {"filter", R"({"NodeNames": [1]})", "expected a string in NodeNames"},
      {"filter", R"({"FailedNodes": ["a"]})", "expected an object in FailedNodes"},
      {"filter", R"({"NodeNames": ["a"], "error": "no\nway"})", R"(the error "no\nway")"},
      {"prioritize", "{}", "expected an array in the reply"},
      {"prioritize", R"([{"Host": "a", "Score": 1.5}])", "expected an integer in Score"},
      {"prioritize", R"([{"Host": "a", "Score": "1"}])", "expected an integer in Score"},
      {"prioritize", R"([{"Score": 18446744073709551615}])", "Score is too large"},
      {"preempt", R"({"NodeNameToMetaVictims": {"a": {"Pods": [{"UID": "0c1f"}]}}})",
       R"(the UID "0c1f" is unknown)"},
      {"bind", R"({"Error": "gone"})", R"(the error "gone")"},
  }));
  CAPTURE(row.reply);
  LoopbackServer server;
  server.On(row.verb, {row.reply});
  const auto extender = Connect(server.options());
  const Subject subject;
  const auto call = [&] {
    if (row.verb == "filter") return ErrorOf(extender->Filter(subject.question()));
    if (row.verb == "prioritize") return ErrorOf(extender->Prioritize(subject.question()));
    if (row.verb == "preempt") return ErrorOf(extender->Preempt(subject.question(), kCandidates));
    return extender->Bind({subject.request, "eu", "a"}).ToString();
  };
  CHECK_THAT(call(), ContainsSubstring(row.error));
}

}  // namespace
}  // namespace placement::testing
