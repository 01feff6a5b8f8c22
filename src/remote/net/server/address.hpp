#pragma once

#include <sys/socket.h>

#include <optional>
#include <string>
#include <string_view>

#include "placement/status.hpp"

namespace placement::net {

// An IP address and a port.
struct Address {
  // 127.0.0.1:80, [::1]:80 or localhost:80. No name is ever looked up.
  static std::optional<Address> Parse(std::string_view text);
  // The same for what a user has typed. The error gives examples with `usual_port`.
  static Result<Address> ParseOption(std::string_view text, int usual_port);

  [[nodiscard]] bool loopback() const;
  [[nodiscard]] std::string ToString() const;

  [[nodiscard]] sockaddr* raw() { return reinterpret_cast<sockaddr*>(&storage); }

  sockaddr_storage storage{};
  socklen_t size = sizeof(storage);
};

}  // namespace placement::net
