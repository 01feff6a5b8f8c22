#include "src/remote/net/server/address.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <strings.h>

#include <array>
#include <charconv>
#include <cstdint>

namespace placement::net {

std::optional<Address> Address::Parse(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  std::uint16_t port = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data() + colon + 1, last, port);
  if (error != std::errc() || end != last) return std::nullopt;

  std::string host(text.substr(0, colon));
  if (strcasecmp(host.c_str(), "localhost") == 0) host = "127.0.0.1";
  Address address;
  if (host.starts_with('[') && host.ends_with(']')) {
    auto& v6 = reinterpret_cast<sockaddr_in6&>(address.storage);
    v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port)};
    address.size = sizeof(v6);
    if (inet_pton(AF_INET6, host.substr(1, host.size() - 2).c_str(), &v6.sin6_addr) != 1)
      return std::nullopt;
  } else {
    auto& v4 = reinterpret_cast<sockaddr_in&>(address.storage);
    v4 = {.sin_family = AF_INET, .sin_port = htons(port)};
    address.size = sizeof(v4);
    if (inet_pton(AF_INET, host.c_str(), &v4.sin_addr) != 1) return std::nullopt;
  }
  return address;
}

Result<Address> Address::ParseOption(std::string_view text, int usual_port) {
  if (const std::optional<Address> address = Parse(text)) return *address;
  return Status::Invalid(
      "", fmt::format("{0:?} is not an IP address and a port, such as 127.0.0.1:{1} or [::1]:{1}",
                      text, usual_port));
}

bool Address::loopback() const {
  if (storage.ss_family == AF_INET6)
    return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6&>(storage).sin6_addr);
  return ntohl(reinterpret_cast<const sockaddr_in&>(storage).sin_addr.s_addr) >> 24 ==
         IN_LOOPBACKNET;
}

std::string Address::ToString() const {
  std::array<char, INET6_ADDRSTRLEN> host{};
  if (storage.ss_family == AF_INET6) {
    const auto& v6 = reinterpret_cast<const sockaddr_in6&>(storage);
    return fmt::format("[{}]:{}", inet_ntop(AF_INET6, &v6.sin6_addr, host.data(), host.size()),
                       ntohs(v6.sin6_port));
  }
  const auto& v4 = reinterpret_cast<const sockaddr_in&>(storage);
  return fmt::format("{}:{}", inet_ntop(AF_INET, &v4.sin_addr, host.data(), host.size()),
                     ntohs(v4.sin_port));
}

}  // namespace placement::net
