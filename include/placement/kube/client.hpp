#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "placement/status.hpp"

// A client of a Kubernetes API server. Link placement::kube. No Status holds a credential.
namespace placement::kube {

// A program that prints an ExecCredential.
struct ExecPlugin {
  std::string api_version;
  std::string command;
  std::vector<std::string> arguments;
  std::vector<std::pair<std::string, std::string>> environment;
  bool provide_cluster_info = false;
  std::string cluster_config;  // JSON that goes with that information, if any.
  std::string install_hint;
  std::chrono::milliseconds timeout = std::chrono::seconds(60);
};

struct Config {
  std::string server;  // A URL, which may have a path.
  std::string tls_server_name;
  std::string proxy_url;
  std::string default_namespace = "default";

  // In PEM. Without `ca`, the system's authorities are trusted.
  std::string ca;
  std::string client_certificate;
  std::string client_key;

  std::string token;
  std::string token_file;          // Read again as it changes.
  std::optional<ExecPlugin> exec;  // Used only if there is no other credential.

  // Is called once a second at most, and after a 401, to renew `ca`, `client_certificate`,
  // `client_key` and `token`. A field that you have changed is left alone, and so are all if it
  // fails. LoadConfig sets it to read the same files again.
  std::function<Result<Config>()> reload;

  std::string context;  // The one of a kubeconfig that this was read from, if any.
};

struct ConfigSource {
  // If empty: the files of $KUBECONFIG, else the pod's service account, else ~/.kube/config.
  std::string kubeconfig;
  std::string context;  // If empty, the current one.
  std::string service_account_folder = "/var/run/secrets/kubernetes.io/serviceaccount";
};

// Reads files only: it runs no exec plugin, and calls no server.
Result<Config> LoadConfig(const ConfigSource& source = {});

struct Call {
  std::string method = "GET";
  std::string path;  // As "/api/v1/nodes", with each name escaped by PathSegment.
  std::vector<std::pair<std::string, std::string>> query;
  std::string body;
  std::string content_type = "application/json";
  // For all tries together. An exec plugin has its own.
  std::chrono::milliseconds timeout = std::chrono::seconds(30);
  int retries = 3;  // Of a reply that has Retry-After.
};

// `name`, percent-encoded to be one segment of Call::path.
[[nodiscard]] std::string PathSegment(std::string_view name);

struct Response {
  int status = 0;
  std::string body;

  [[nodiscard]] bool ok() const { return status >= 200 && status < 300; }
  // "403 Forbidden: " and the message of its Status object.
  [[nodiscard]] std::string Problem() const;
};

class Endpoint;

// Safe to call from any thread. Connections are kept and reused.
class Client {
 public:
  // Checks the configuration, and calls nobody.
  static Result<std::shared_ptr<Client>> Create(Config config);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  [[nodiscard]] const Config& config() const;

  // A client with the same credentials, whose paths follow `prefix`: a member behind Karmada's
  // proxy.
  [[nodiscard]] std::shared_ptr<Client> Under(const std::string& prefix) const;

  // Any reply of the server is a Response. It fails if there is none, or with kCancelled.
  Result<Response> Send(const Call& call, const std::stop_token& stop = {}) const;

 private:
  friend class Watcher;
  Client(std::shared_ptr<Endpoint> endpoint, std::string prefix);

  std::shared_ptr<Endpoint> endpoint_;
  std::string prefix_;
};

}  // namespace placement::kube
