#include "tests/live/harness.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>
#include <stdexcept>

#include "placement/document.hpp"

namespace placement::testing {
namespace {

std::string FindProgram(const std::string& name) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(fmt::format("{}:{}/.cache/kubernetes/bin", path == nullptr ? "" : path,
                                         PLACEMENT_SOURCE_DIR));
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::string file = fmt::format("{}/{}", folder, name);
    if (access(file.c_str(), X_OK) == 0) return file;
  }
  fmt::print(stderr, "The live tests did not run: there is no {}. See scripts/setup-live.\n", name);
  constexpr int kSkipped = 77;
  std::exit(std::getenv("PLACEMENT_REQUIRE_LIVE") == nullptr ? kSkipped : EXIT_FAILURE);
}

std::string FindApiServer() {
  const char* given = std::getenv("PLACEMENT_KUBE_APISERVER");
  return given != nullptr && *given != '\0' ? given : FindProgram("kube-apiserver");
}

// Below the range that outgoing connections draw from, so that none takes it during a restart.
std::string UnusedPort() {
  static int next = getpid() * 16;
  for (int tries = 0; tries < 1000; ++tries) {
    const auto port = static_cast<std::uint16_t>(20000 + next++ % 12000);
    const sockaddr_in address{
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int probe = socket(AF_INET, SOCK_STREAM, 0);
    const bool free = bind(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
    close(probe);
    if (free) return std::to_string(port);
  }
  throw std::runtime_error("no port of 127.0.0.1 is free");
}

template <typename T>
T OrThrow(Result<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

std::string BodyOrThrow(const kube::Client& client, const kube::Call& call) {
  kube::Response response = OrThrow(client.Send(call));
  if (response.ok()) return std::move(response.body);
  throw std::runtime_error(fmt::format("{} {}: {}", call.method, call.path, response.Problem()));
}

void AwaitReady(Process& process, const kube::Client& client, const std::string& path) {
  const auto ready = [&] {
    const Result<kube::Response> response = client.Send({.path = path, .retries = 0});
    return response.ok() && response->ok();
  };
  if (!Await([&] { return !process.running() || ready(); }) || !process.running()) {
    throw std::runtime_error("a server did not start:\n" + process.output());
  }
}

}  // namespace

std::string FieldOf(std::string_view json, std::string_view path) {
  io::JsonParser parser;
  io::Value value = parser.Parse(json, 1);
  while (!path.empty()) {
    const std::string_view step = path.substr(0, path.find('.'));
    path.remove_prefix(std::min(step.size() + 1, path.size()));
    if (value.type() != io::Type::kArray) {
      value = value[step];
      continue;
    }
    const std::vector<io::Value> items = value.List([](io::Value item) { return item; });
    const std::size_t index = std::stoul(std::string(step));
    if (index >= items.size()) return "";
    value = items[index];
  }
  return value.String();
}

ApiServer::ApiServer()
    : etcd_program_(FindProgram("etcd")), server_program_(FindApiServer()), port_(UnusedPort()) {
  Certify("ca", "/CN=test-ca", false);
  Certify("server", "/CN=server");
  Certify("admin", "/CN=admin/O=system:masters");
  kubeconfig_ = KubeconfigWith("{client-certificate: admin.crt, client-key: admin.key}");
  client_ = OrThrow(kube::Client::Create(OrThrow(kube::LoadConfig({.kubeconfig = kubeconfig_}))));
  StartEtcd();
  Start();
  DefineKinds();
}

ApiServer::~ApiServer() = default;

void ApiServer::Certify(const std::string& stem, const std::string& subject,
                        bool signed_by_ca) const {
  const std::string at = folder_.path() + "/";
  std::vector<std::string> command = {"openssl",
                                      "req",
                                      "-x509",
                                      "-newkey",
                                      "ec",
                                      "-pkeyopt",
                                      "ec_paramgen_curve:P-256",
                                      "-nodes",
                                      "-subj",
                                      subject,
                                      "-days",
                                      "2",
                                      "-out",
                                      at + stem + ".crt",
                                      "-keyout",
                                      at + stem + ".key"};
  if (signed_by_ca) {
    command.insert(command.end(), {"-CA", at + "ca.crt", "-CAkey", at + "ca.key", "-addext",
                                   "basicConstraints=CA:FALSE", "-addext",
                                   "subjectAltName=IP:127.0.0.1,DNS:apiserver.test"});
  }
  Process openssl(command, at + "openssl.log");
  if (openssl.Wait() != 0) throw std::runtime_error(openssl.output());
}

std::string ApiServer::KubeconfigWith(const std::string& credentials) {
  return folder_.Write(fmt::format("kubeconfig-{}", files_++), fmt::format(R"(
apiVersion: v1
kind: Config
current-context: test
contexts: [{{name: test, context: {{cluster: test, user: test}}}}]
clusters: [{{name: test, cluster: {{server: "https://127.0.0.1:{}", certificate-authority: ca.crt}}}}]
users: [{{name: test, user: {}}}]
)",
                                                                           port_, credentials));
}

std::string ApiServer::KubeconfigFor(const std::string& user) {
  constexpr std::string_view kAccount = "system:serviceaccount:";
  if (user.starts_with(kAccount)) {
    const std::size_t colon = user.rfind(':');
    const std::string token =
        TokenFor(user.substr(kAccount.size(), colon - kAccount.size()), user.substr(colon + 1));
    return KubeconfigWith(fmt::format("{{token: {}}}", token));
  }
  const std::string stem = fmt::format("user-{}", files_++);
  Certify(stem, "/CN=" + user);
  return KubeconfigWith(fmt::format("{{client-certificate: {0}.crt, client-key: {0}.key}}", stem));
}

std::string ApiServer::TokenFor(const std::string& namespace_name,
                                const std::string& account) const {
  const auto ensure = [&](const std::string& collection, const std::string& name) {
    std::string path = fmt::format("{}/{}", collection, name);
    if (!OrThrow(client_->Send({.path = path})).ok()) {
      Create(collection, fmt::format(R"({{"metadata": {{"name": "{}"}}}})", name));
    }
    return path;
  };
  const std::string path =
      ensure(ensure("/api/v1/namespaces", namespace_name) + "/serviceaccounts", account);
  return FieldOf(Create(path + "/token", "{}"), "status.token");
}

std::string ApiServer::Create(const std::string& path, const std::string& json) const {
  return BodyOrThrow(
      *client_, {.method = "POST", .path = path, .body = json, .content_type = "application/yaml"});
}

std::string ApiServer::Get(const std::string& path) const {
  return BodyOrThrow(*client_, {.path = path});
}

std::string ApiServer::Patch(const std::string& path, const std::string& merge_patch) const {
  return BodyOrThrow(*client_, {.method = "PATCH",
                                .path = path,
                                .body = merge_patch,
                                .content_type = "application/merge-patch+json"});
}

std::string ApiServer::Delete(const std::string& path) const {
  return BodyOrThrow(*client_, {.method = "DELETE", .path = path});
}

void ApiServer::StartEtcd() {
  etcd_url_ = "http://127.0.0.1:" + UnusedPort();
  const std::string peer = "http://127.0.0.1:" + UnusedPort();
  etcd_.emplace(
      std::vector<std::string>{
          etcd_program_, "--data-dir=" + folder_.path() + "/etcd",
          "--listen-client-urls=" + etcd_url_, "--advertise-client-urls=" + etcd_url_,
          "--listen-peer-urls=" + peer, "--initial-advertise-peer-urls=" + peer,
          "--initial-cluster=default=" + peer, "--heartbeat-interval=20", "--election-timeout=100"},
      folder_.path() + "/etcd.log");
  AwaitReady(*etcd_, *OrThrow(kube::Client::Create({.server = etcd_url_})), "/health");
}

void ApiServer::Start() {
  const std::string at = folder_.path() + "/";
  server_.emplace(
      std::vector<std::string>{
          server_program_, "--etcd-servers=" + etcd_url_, "--bind-address=127.0.0.1",
          "--advertise-address=127.0.0.1", "--secure-port=" + port_, "--cert-dir=" + at,
          "--tls-cert-file=" + at + "server.crt", "--tls-private-key-file=" + at + "server.key",
          "--client-ca-file=" + at + "ca.crt", "--authorization-mode=RBAC",
          "--service-account-issuer=https://apiserver.test",
          "--service-account-key-file=" + at + "server.crt",
          "--service-account-signing-key-file=" + at + "server.key",
          "--service-cluster-ip-range=10.0.0.0/24", "--endpoint-reconciler-type=none",
          "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
          "--watch-cache-sizes=configmaps#0", "--profiling=false"},
      // Less garbage collection shortens its start.
      at + "kube-apiserver.log", std::vector<std::string>{"GOGC=400"});
  AwaitReady(*server_, *client_, "/readyz");
}

void ApiServer::Stop() { server_.reset(); }

void ApiServer::Compact() const {
  const auto etcd = OrThrow(kube::Client::Create({.server = etcd_url_}));
  const auto post = [&](const std::string& path, const std::string& body) {
    return BodyOrThrow(*etcd, {.method = "POST", .path = path, .body = body});
  };
  // Two writes, since a watch may still resume from the revision before the one that is kept.
  const std::string write = R"({"key": "dGVzdA=="})";
  post("/v3/kv/put", write);
  const std::string revision = FieldOf(post("/v3/kv/put", write), "header.revision");
  post("/v3/kv/compaction", fmt::format(R"({{"revision": {}, "physical": true}})", revision));
}

void ApiServer::DefineKinds() {
  struct Kind {
    std::string group, version, kind, plural, scope;
  };
  const std::vector<Kind> kinds = {
      {"cluster.karmada.io", "v1alpha1", "Cluster", "clusters", "Cluster"},
      {"work.karmada.io", "v1alpha2", "ResourceBinding", "resourcebindings", "Namespaced"},
      {"work.karmada.io", "v1alpha2", "ClusterResourceBinding", "clusterresourcebindings",
       "Cluster"},
      {"policy.karmada.io", "v1alpha1", "PropagationPolicy", "propagationpolicies", "Namespaced"},
      {"policy.karmada.io", "v1alpha1", "ClusterPropagationPolicy", "clusterpropagationpolicies",
       "Cluster"},
      {"policy.karmada.io", "v1alpha1", "OverridePolicy", "overridepolicies", "Namespaced"},
      {"policy.karmada.io", "v1alpha1", "FederatedResourceQuota", "federatedresourcequotas",
       "Namespaced"},
      {"config.karmada.io", "v1alpha1", "ResourceInterpreterCustomization",
       "resourceinterpretercustomizations", "Cluster"},
      {"karpenter.sh", "v1", "NodePool", "nodepools", "Cluster"},
      {"cluster.x-k8s.io", "v1beta1", "MachineDeployment", "machinedeployments", "Namespaced"},
      {"cluster.x-k8s.io", "v1beta1", "MachinePool", "machinepools", "Namespaced"}};
  for (const auto& [group, version, kind, plural, scope] : kinds) {
    Create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
           fmt::format(R"(
metadata: {{name: {3}.{0}}}
spec:
  group: {0}
  scope: {4}
  names: {{kind: {2}, plural: {3}}}
  versions:
  - name: {1}
    served: true
    storage: true
    subresources: {{status: {{}}}}
    schema: {{openAPIV3Schema: {{type: object, x-kubernetes-preserve-unknown-fields: true}}}}
)",
                       group, version, kind, plural, scope));
  }
  for (const Kind& kind : kinds) {
    AwaitReady(*server_, *client_,
               fmt::format("/apis/{}/{}/{}", kind.group, kind.version, kind.plural));
  }
}

ApiServer& Shared() {
  static ApiServer server;
  return server;
}

}  // namespace placement::testing
