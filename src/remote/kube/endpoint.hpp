#pragma once

#include <memory>
#include <mutex>
#include <stop_token>
#include <vector>

#include "placement/kube/client.hpp"
#include "src/remote/kube/credentials.hpp"
#include "src/remote/net/client/curl.hpp"

namespace placement::kube {

class Exchange;

using MultiHandle = std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)>;

// One API server, as a Client and all that are Under it reach it. Safe to call from any thread.
class Endpoint {
 public:
  // Refuses a configuration that cannot work, or that would expose a credential.
  static Result<std::shared_ptr<Endpoint>> Create(Config config);

  [[nodiscard]] const Config& config() const { return config_; }
  [[nodiscard]] const http::Address& address() const { return address_; }
  [[nodiscard]] const std::string& proxy() const { return proxy_; }  // Empty for none.
  [[nodiscard]] Credentials& credentials() { return credentials_; }

  // Runs `exchange` to its end on this thread, over a kept connection if there is one.
  Status Perform(Exchange& exchange, const std::stop_token& stop);

 private:
  Endpoint(Config config, http::Address address, std::string proxy);

  const Config config_;
  const http::Address address_;
  const std::string proxy_;
  Credentials credentials_;

  std::mutex mutex_;
  std::vector<MultiHandle> idle_;  // Each keeps a connection.
};

}  // namespace placement::kube
