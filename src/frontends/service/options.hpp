#pragma once

#include <chrono>
#include <cstddef>
#include <string>

#include "src/remote/net/server/tls.hpp"

namespace placement::service {

struct ServiceOptions {
  std::string listen = "127.0.0.1:8471";
  net::TlsFiles tls;
  std::string token_file;

  std::size_t max_body = 32 << 20;
  std::size_t max_calls = 64;
  std::size_t max_heavy_calls = 2;  // What-ifs and explanations, besides `max_calls`.
  std::size_t max_connections = 512;
  std::chrono::seconds client_timeout{30};  // To send a request, and again to take its reply.
  std::chrono::seconds drain_timeout{20};
  // For a call that gives no timeoutSeconds.
  std::chrono::milliseconds timeout = std::chrono::seconds(10);
  std::chrono::milliseconds whatif_timeout = std::chrono::minutes(5);
};

}  // namespace placement::service
