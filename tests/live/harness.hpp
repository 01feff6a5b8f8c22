#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "placement/kube/client.hpp"
#include "tests/formats/helpers.hpp"
#include "tests/remote/kube/await.hpp"

// Real servers on 127.0.0.1. What cannot be done throws, which fails the test.
namespace placement::testing {

// A program that runs until it ends, is dropped, or the thread that started it ends.
class Process {
 public:
  // Both of its streams are appended to the file `output`. `environment` adds NAME=VALUE entries.
  Process(std::vector<std::string> command, std::string output,
          std::vector<std::string> environment = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  void Signal(int signal);
  [[nodiscard]] bool running();
  // Its exit status, or 128 plus the signal that ended it.
  int Wait();
  [[nodiscard]] std::string output() const;

 private:
  void Reap(int flags);

  std::string output_;
  int id_ = 0;
  std::optional<int> status_;
};

// The scalar at a path such as "status.conditions.0.type", or "" if there is none.
[[nodiscard]] std::string FieldOf(std::string_view json, std::string_view path);

// etcd and kube-apiserver, with RBAC on, and with Karmada's and Cluster API's kinds as CRDs that
// accept any fields. No controller runs. ConfigMaps bypass the server's watch cache.
// Where either program is missing, the test binary ends as skipped.
class ApiServer {
 public:
  ApiServer();
  ApiServer(const ApiServer&) = delete;
  ApiServer& operator=(const ApiServer&) = delete;
  ~ApiServer();

  // Both as an administrator.
  [[nodiscard]] const std::string& kubeconfig() const { return kubeconfig_; }
  [[nodiscard]] const std::shared_ptr<kube::Client>& client() const { return client_; }
  // Holds ca.crt. Tests may add files.
  [[nodiscard]] const TempFolder& folder() const { return folder_; }

  // The path of a kubeconfig for someone who has no rights until a test grants them. A `user` of
  // the form system:serviceaccount:NAMESPACE:NAME gets a token, and any other a certificate.
  std::string KubeconfigFor(const std::string& user);
  // The same, given the YAML of a kubeconfig's `user`. Paths are relative to folder().
  std::string KubeconfigWith(const std::string& credentials);
  // Creates the service account, and its namespace, if need be.
  std::string TokenFor(const std::string& namespace_name, const std::string& account) const;
  // Writes `stem`.crt and `stem`.key to folder(). Without `signed_by_ca`, it signs itself.
  void Certify(const std::string& stem, const std::string& subject, bool signed_by_ca = true) const;

  // Each returns the reply's body, and throws unless it succeeds. Bodies may be YAML.
  std::string Create(const std::string& path, const std::string& json) const;
  std::string Get(const std::string& path) const;
  std::string Patch(const std::string& path, const std::string& merge_patch) const;  // JSON only.
  std::string Delete(const std::string& path) const;

  // Kills kube-apiserver, and starts it again on the same port and data.
  void Stop();
  void Start();
  void Signal(int signal) { server_.value().Signal(signal); }
  // Makes etcd forget all but the present. Watches that come from the server's cache, as all but
  // those of ConfigMaps do, lose their history only when it starts again.
  void Compact() const;

 private:
  void StartEtcd();
  void DefineKinds();

  // First, so that nothing is left behind if they are missing.
  std::string etcd_program_;
  std::string server_program_;
  TempFolder folder_;
  std::string etcd_url_;
  std::string port_;
  std::string kubeconfig_;
  int files_ = 0;
  std::optional<Process> etcd_;
  std::optional<Process> server_;
  std::shared_ptr<kube::Client> client_;
};

// One server for all the cases that do not need their own.
ApiServer& Shared();

}  // namespace placement::testing
