#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "placement/kube/client.hpp"

namespace placement::kube {

struct Credential {
  std::string token;
  std::string certificate;
  std::string key;
  std::optional<std::chrono::sys_seconds> expiry;
  std::string ca;  // What the server must show in turn.

  bool operator==(const Credential&) const = default;

  // Hides the token in a server's error: those end up in logs, and a gateway may echo headers.
  void Mask(std::string& text) const;
};

using SharedCredential = std::shared_ptr<const Credential>;

// What to show the server now. Safe to call from any thread.
class Credentials {
 public:
  // `config` must outlive it.
  explicit Credentials(const Config& config);

  // Null if that takes a run of the exec plugin.
  [[nodiscard]] SharedCredential AtHand();
  // Runs the plugin if need be. Callers that come together share one run, and its failure.
  Result<SharedCredential> Obtain(const std::stop_token& stop);
  // Notes a 401. Returns whether another try could show something else.
  bool Reject(const SharedCredential& used);

 private:
  SharedCredential AtHandLocked();
  void Reload();

  const Config& config_;
  const bool from_plugin_;
  // Only what came from the files is renewed from them, and not what a host has put in its place.
  // Nor is a new sort of credential taken up, which the endpoint has not checked as safe to send.
  bool renews_ca_ = false, renews_token_ = false, renews_key_ = false;

  std::mutex mutex_;
  std::condition_variable_any finished_;
  SharedCredential current_;
  std::string ca_;
  std::chrono::steady_clock::time_point next_reload_;
  bool running_ = false;
  Status failure_;
  std::chrono::steady_clock::time_point next_run_;  // Until then, `failure_` stands.
};

// The token in a file. Errors do not give the path.
Result<std::string> ReadTokenFile(const std::string& path);

}  // namespace placement::kube
