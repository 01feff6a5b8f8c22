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

// How to reach an API server and authenticate to it, as a kubeconfig says.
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

  // Renews `ca`, `client_certificate`, `client_key` and `token`. The client calls it at most once a
  // second, and also after a 401. A field that you have changed is left alone, and if the call
  // fails, no field changes. LoadConfig sets it to read the same files again.
  std::function<Result<Config>()> reload;

  std::string context;  // The kubeconfig context that this was read from, if any.
};

// Where LoadConfig looks for a configuration.
struct ConfigSource {
  // If empty: the files of $KUBECONFIG, else the pod's service account, else ~/.kube/config.
  std::string kubeconfig;
  std::string context;  // If empty, the current one.
  std::string service_account_folder = "/var/run/secrets/kubernetes.io/serviceaccount";
};

// Reads files only: it runs no exec plugin, and calls no server.
Result<Config> LoadConfig(const ConfigSource& source = {});

// One HTTP request to the API server.
struct Call {
  std::string method = "GET";
  std::string path;  // As "/api/v1/nodes", with each name escaped by PathSegment.
  std::vector<std::pair<std::string, std::string>> query;
  std::string body;
  std::string content_type = "application/json";
  // The time for all tries together. An exec plugin has its own timeout.
  std::chrono::milliseconds timeout = std::chrono::seconds(30);
  int retries = 3;  // How often to try again after a reply that has Retry-After.
};

// `name`, percent-encoded to be one segment of Call::path.
[[nodiscard]] std::string PathSegment(std::string_view name);

struct Response {
  int status = 0;
  std::string body;

  [[nodiscard]] bool ok() const { return status >= 200 && status < 300; }
  // Describes a failure for people: the status, such as "403 Forbidden: ", and then the message of
  // the Status object in the body.
  [[nodiscard]] std::string Problem() const;
};

class Endpoint;

// Sends requests to one API server. Safe to call from any thread. Connections are kept and reused.
class Client {
 public:
  // Checks the configuration, and makes no network call.
  static Result<std::shared_ptr<Client>> Create(Config config);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  [[nodiscard]] const Config& config() const;

  // Returns a client with the same credentials that puts `prefix` before every path. This is how a
  // member is reached through Karmada's proxy.
  [[nodiscard]] std::shared_ptr<Client> Under(const std::string& prefix) const;

  // Returns the server's reply, whatever its HTTP status. Fails if no reply arrives, or with
  // kCancelled if `stop` is requested.
  Result<Response> Send(const Call& call, const std::stop_token& stop = {}) const;

 private:
  friend class Watcher;
  Client(std::shared_ptr<Endpoint> endpoint, std::string prefix);

  std::shared_ptr<Endpoint> endpoint_;
  std::string prefix_;
};

}  // namespace placement::kube
