#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "placement/kube/client.hpp"
#include "src/remote/kube/descriptor.hpp"

namespace placement::testing {

// One request, on a connection that closes when this is dropped.
class Visit {
 public:
  explicit Visit(int socket);

  [[nodiscard]] const std::string& text() const { return text_; }  // Headers and body.
  [[nodiscard]] std::string target() const;                        // "/api/v1/pods?limit=500"

  // `headers` are whole lines.
  void Reply(int status, std::string_view body = "", std::string_view headers = "") const;
  // Starts a 200 whose body is `bytes`, and then all that is written until the connection closes.
  void Stream(std::string_view bytes = "") const;
  void Write(std::string_view bytes) const;
  // Waits for the client to hang up.
  [[nodiscard]] bool Closed() const;

 private:
  kube::Descriptor socket_;
  std::string text_;
};

// A port of 127.0.0.1 on which the test itself plays the server, request by request.
class MockServer {
 public:
  MockServer();

  [[nodiscard]] const std::string& url() const { return url_; }
  // For this server, unless `config` names another.
  [[nodiscard]] std::shared_ptr<kube::Client> Client(kube::Config config = {}) const;

  // Throws if no request comes.
  [[nodiscard]] std::unique_ptr<Visit> Next() const;
  // Whether no request comes for that long.
  [[nodiscard]] bool QuietFor(std::chrono::milliseconds time) const;

 private:
  kube::Descriptor listener_;
  std::string url_;
};

}  // namespace placement::testing
