#pragma once

#include <memory>
#include <string>
#include <vector>

#include "placement/http_extender.hpp"

namespace placement::testing {

// A real HTTP server on a free port of 127.0.0.1, which gives set replies and records its calls.
// Destroy its clients first, or it waits for their connections to idle out.
class LoopbackServer {
 public:
  struct Reply {
    std::string body;
    int status = 200;
    bool hangs = false;    // Until the server is destroyed.
    bool chunked = false;  // So that no length is announced.
    std::string location;
  };

  struct Call {
    std::string path, body, content_type, cluster, host;
    int client_port = 0;
  };

  // Files in PEM. With `client_ca`, a client must show a certificate that it signed.
  struct Tls {
    std::string cert, key, client_ca;
  };

  explicit LoopbackServer(const Tls& tls = {});
  LoopbackServer(const LoopbackServer&) = delete;
  LoopbackServer& operator=(const LoopbackServer&) = delete;
  ~LoopbackServer();

  // Sets the reply to POST /`verb`. Other paths get 404.
  void On(const std::string& verb, Reply reply);

  [[nodiscard]] std::string url() const;
  // For an extender that is sent names, with the verbs filter, prioritize, preempt and bind.
  [[nodiscard]] HttpExtenderOptions options() const;
  [[nodiscard]] std::vector<Call> calls() const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

// The URL of a server that has come and gone.
inline std::string ClosedUrl() { return LoopbackServer().url(); }

}  // namespace placement::testing
