#include "tests/live/controller_stage.hpp"

#include <fmt/format.h>

#include <atomic>
#include <fstream>
#include <future>
#include <sstream>
#include <stdexcept>

#include "placement/document.hpp"
#include "src/formats/text/yaml_parser.hpp"

namespace placement::testing {
namespace {

constexpr const char* kClusterCollection = "/apis/cluster.karmada.io/v1alpha1/clusters";

std::vector<std::string> ControllerCommand(ApiServer& server, std::vector<std::string> flags) {
  const std::string kubeconfig =
      server.KubeconfigFor("system:serviceaccount:karmada-system:placement");
  ApplySample(server, "controller/rbac.yaml", false);
  ApplySample(server, "controller/member-rbac.yaml", true);
  flags.insert(flags.begin(), {PLACEMENT_BINARY, "controller", "--kubeconfig", kubeconfig,
                               "--listen", "127.0.0.1:0"});
  return flags;
}

std::string NextControllerLog(const ApiServer& server) {
  static int count = 0;
  return fmt::format("{}/controller-{}.log", server.folder().path(), ++count);
}

std::string StandingOf(io::Value binding) {
  std::string standing;
  for (const io::Value each : binding["status"]["conditions"].Items()) {
    if (each["type"].Text() == "Scheduled") standing = each["reason"].Text();
  }
  if (standing == "Success" && binding["status"]["schedulerObservedGeneration"].Text() !=
                                   binding["metadata"]["generation"].Text())
    standing = "Behind";
  for (const io::Value each : binding["spec"]["clusters"].Items())
    standing += fmt::format(" {}:{}", each["name"].Text(), each["replicas"].Int32());
  return standing;
}

}  // namespace

void ApplySample(const ApiServer& server, const std::string& file, bool for_another) {
  std::stringstream read;
  read << std::ifstream(PLACEMENT_SOURCE_DIR "/samples/" + file).rdbuf();
  const std::string text = read.str();
  for (std::size_t at = 0, end = 0; end != std::string::npos; at = end + 5) {
    end = text.find("\n---\n", at);
    const std::string document = text.substr(at, end - at);
    io::Tree tree;
    io::ParseYaml(document, tree);
    const io::Value root(tree);
    const std::string version = root["apiVersion"].String();
    const std::string space = root["metadata"]["namespace"].String();
    std::string kind = root["kind"].String();
    for (char& c : kind) c = static_cast<char>(std::tolower(c));
    const bool dry_run = for_another && kind != "clusterrole";
    const Result<kube::Response> reply = server.client()->Send(
        {.method = "PATCH",
         .path = fmt::format("/{}/{}{}/{}s/{}", version == "v1" ? "api" : "apis", version,
                             space.empty() ? "" : "/namespaces/" + space, kind,
                             root["metadata"]["name"].Text()),
         .query = {{"fieldManager", "test"},
                   {"fieldValidation", "Strict"},
                   {dry_run ? "dryRun" : "force", dry_run ? "All" : "true"}},
         .body = document,
         .content_type = "application/apply-patch+yaml"});
    if (!reply->ok()) throw std::runtime_error(file + ": " + reply->Problem());
  }
}

void InParallel(int count, const std::function<void(int)>& work) {
  std::atomic<int> next = 0;
  std::vector<std::future<void>> threads(16);
  for (std::future<void>& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      for (int i = next++; i < count; i = next++) work(i);
    });
  }
  for (std::future<void>& thread : threads) thread.get();
}

RunningController::RunningController(ApiServer& server, const std::vector<std::string>& flags)
    : process_(ControllerCommand(server, flags), NextControllerLog(server),
               {"HOME=" + server.folder().path(), "KUBECONFIG="}) {
  if (!Await([&] { return Said("\"}\n") || !process_.running(); }) || !Said("listening"))
    throw std::runtime_error(process_.output());
  const std::string log = process_.output();
  probes_ = *kube::Client::Create({.server = FieldOf(log.substr(0, log.find('\n')), "url")});
}

bool RunningController::Said(std::string_view text) const {
  return process_.output().find(text) != std::string::npos;
}

int RunningController::Probe(const std::string& path) const {
  return probes_->Send({.path = path})->status;
}

int RunningController::Metric(const std::string& name) const {
  const std::string text = probes_->Send({.path = "/metrics"})->body;
  const std::string start = "\nplacement_controller_" + name + " ";
  return std::stoi(text.substr(text.find(start)).substr(start.size()));
}

ControllerStage::ControllerStage(ApiServer& server, std::string space)
    : server_(server), space_(std::move(space)), made_{Path(""), kLease} {
  // A case with several rows finds the namespace there, since no controller deletes one.
  std::ignore =
      server_.client()->Send({.method = "POST",
                              .path = "/api/v1/namespaces",
                              .body = fmt::format(R"({{"metadata":{{"name":"{}"}}}})", space_)});
}

ControllerStage::~ControllerStage() {
  for (const std::string& path : made_) {
    std::ignore = server_.client()->Send(
        {.method = "DELETE", .path = path, .query = {{"gracePeriodSeconds", "0"}}});
  }
}

std::string ControllerStage::ClusterPath(const std::string& name) {
  return fmt::format("{}/{}", kClusterCollection, name);
}

std::string ControllerStage::On(const std::string& clusters) {
  std::vector<std::string> items;
  std::istringstream words(clusters);
  for (std::string word; words >> word;) {
    const std::size_t colon = word.find(':');
    items.push_back(fmt::format(R"({{"name":"{}","replicas":{}}})", word.substr(0, colon),
                                word.substr(colon + 1)));
  }
  return fmt::format(R"("schedulerName":"placement","clusters":[{}])", fmt::join(items, ","));
}

std::string ControllerStage::Add(const std::string& collection, const std::string& yaml) {
  const std::string name = FieldOf(server_.Create(collection, yaml), "metadata.name");
  return made_.emplace_back(collection + "/" + name);
}

void ControllerStage::AddBareCluster(const std::string& name) {
  Add(kClusterCollection, fmt::format(R"({{"apiVersion":"cluster.karmada.io/v1alpha1",
      "kind":"Cluster","metadata":{{"name":"{}"}},"spec":{{}}}})",
                                      name));
}

void ControllerStage::AddCluster(const std::string& name, int cpus) {
  AddBareCluster(name);
  SetRoom(name, cpus);
}

std::string ControllerStage::AddMember(const std::string& name, int nodes, int cpus) {
  AddCluster(name, 2 * nodes * cpus);
  for (int i = 0; i < nodes; ++i) {
    made_.push_back(fmt::format("/api/v1/nodes/{}-{}", name, i));
    server_.Create("/api/v1/nodes", fmt::format("{{metadata: {{name: {}-{}}}, status: "
                                                "{{allocatable: {{cpu: {}, pods: 110}}}}}}",
                                                name, i, cpus));
  }
  server_.Create("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings", fmt::format(R"(
metadata: {{name: {0}}}
roleRef: {{kind: ClusterRole, name: placement-member}}
subjects: [{{kind: ServiceAccount, namespace: {0}, name: reader}}]
)",
                                                                                       space_));
  return name + "=" + server_.KubeconfigFor("system:serviceaccount:" + space_ + ":reader");
}

void ControllerStage::SetRoom(const std::string& cluster, int cpus) const {
  server_.Patch(ClusterPath(cluster) + "/status",
                fmt::format(R"({{"status":{{"conditions":[{{"type":"Ready","status":"True"}}],
      "resourceSummary":{{"allocatable":{{"cpu":"{}","memory":"1Ti","pods":"9999"}}}}}}}})",
                            cpus));
}

void ControllerStage::AddDeployment(const std::string& name) const {
  server_.Create(fmt::format("/apis/apps/v1/namespaces/{}/deployments", space_),
                 fmt::format(R"({{"metadata":{{"name":"{0}"}},"spec":{{
      "selector":{{"matchLabels":{{"app":"{0}"}}}},
      "template":{{"metadata":{{"labels":{{"app":"{0}"}}}},"spec":{{"containers":[
        {{"name":"app","image":"app","resources":{{"requests":{{"cpu":"1"}}}}}}]}}}}}}}})",
                             name));
}

std::string ControllerStage::AddBinding(const std::string& name, int replicas,
                                        const std::string& placement,
                                        const std::string& more) const {
  return server_.Create(Path(""), fmt::format(R"({{"apiVersion":"work.karmada.io/v1alpha2",
      "kind":"ResourceBinding","metadata":{{"name":"{0}"}},"spec":{{
        "resource":{{"apiVersion":"apps/v1","kind":"Deployment","namespace":"{1}","name":"{0}"}},
        "replicaRequirements":{{"resourceRequest":{{"cpu":"1"}}}},
        "replicas":{2},"placement":{3},{4}}}}})",
                                              name, space_, replicas, placement, more));
}

void ControllerStage::AddPlaced(const std::string& name, int replicas, const std::string& placement,
                                const std::string& clusters) const {
  const std::string binding = AddBinding(name, replicas, placement, On(clusters));
  server_.Patch(Path(name), fmt::format(R"({{"metadata":{{"annotations":{{
      "policy.karmada.io/applied-placement":{:?}}}}}}})",
                                        placement));
  const std::vector<std::string> applied =
      io::JsonParser().Parse(binding, 1)["spec"]["clusters"].List([](io::Value each) {
        return fmt::format(R"({{"clusterName":"{}","applied":true}})", each["name"].Text());
      });
  server_.Patch(Path(name) + "/status", fmt::format(R"({{"status":{{"schedulerObservedGeneration":1,
      "conditions":[{{"type":"Scheduled","status":"True","reason":"Success"}}],
      "aggregatedStatus":[{}]}}}})",
                                                    fmt::join(applied, ",")));
}

void ControllerStage::AddPod(const std::string& name, const std::string& node) {
  const std::string path = Add(fmt::format("/api/v1/namespaces/{}/pods", space_),
                               fmt::format(R"(
metadata: {{name: {}, labels: {{app: {}}}}}
spec:
  nodeName: "{}"
  containers: [{{name: app, image: app, resources: {{requests: {{cpu: "1"}}}}}}])",
                                           name, name.substr(0, name.rfind('-')), node));
  if (!node.empty()) return;
  server_.Patch(path + "/status", R"({"status":{
      "conditions":[{"type":"PodScheduled","status":"False","reason":"Unschedulable"}]}})");
}

std::string ControllerStage::Path(const std::string& binding) const {
  return fmt::format("/apis/work.karmada.io/v1alpha2/namespaces/{}/resourcebindings{}{}", space_,
                     binding.empty() ? "" : "/", binding);
}

std::string ControllerStage::Field(const std::string& binding, std::string_view path) const {
  return FieldOf(server_.Get(Path(binding)), path);
}

std::string ControllerStage::Message(const std::string& binding) const {
  return Field(binding, "status.conditions.0.message");
}

std::string ControllerStage::Standing(const std::string& binding) const {
  return StandingOf(io::JsonParser().Parse(server_.Get(Path(binding)), 1));
}

std::string ControllerStage::AwaitStanding(const std::string& binding,
                                           std::string_view wanted) const {
  std::string standing;
  std::ignore = Await([&] { return (standing = Standing(binding)) == wanted; });
  return standing;
}

std::vector<std::string> ControllerStage::Standings() const {
  return io::JsonParser().Parse(server_.Get(Path("")), 1)["items"].List([](io::Value each) {
    return fmt::format("{} @{}", StandingOf(each), each["metadata"]["generation"].Text());
  });
}

std::string ControllerStage::Events() const {
  const std::string list = server_.Get(fmt::format("/api/v1/namespaces/{}/events", space_));
  io::JsonParser parser;
  std::string lines;
  for (const io::Value each : parser.Parse(list, 1)["items"].Items()) {
    lines += fmt::format("{} {} {} {}: {}\n", each["type"].Text(), each["reason"].Text(),
                         each["involvedObject"]["kind"].Text(),
                         each["involvedObject"]["name"].Text(), each["message"].Text());
  }
  return lines;
}

}  // namespace placement::testing
