#include "src/remote/kube/proxy.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <optional>
#include <ranges>

namespace placement::kube {
namespace {

struct IpAddress {
  static std::optional<IpAddress> Parse(const std::string& text) {
    IpAddress ip;
    if (inet_pton(AF_INET, text.c_str(), ip.bytes.data()) == 1) return ip;
    ip.bits = 128;
    if (inet_pton(AF_INET6, text.c_str(), ip.bytes.data()) == 1) return ip;
    return std::nullopt;
  }

  [[nodiscard]] bool SharesPrefix(const IpAddress& other, std::size_t length) const {
    const auto differs = [&](std::size_t bit) {
      return ((bytes[bit / 8] ^ other.bytes[bit / 8]) & (0x80U >> bit % 8)) != 0;
    };
    return bits == other.bits && length <= bits &&
           std::ranges::none_of(std::views::iota(std::size_t{0}, length), differs);
  }

  std::array<unsigned char, 16> bytes{};
  std::size_t bits = 32;
};

// In lower case, and without spaces or brackets.
std::string BareHost(std::string_view text) {
  std::string host;
  for (const char letter : text) {
    if (std::string_view(" \t[]").find(letter) == std::string_view::npos)
      host += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return host;
}

bool Exempts(std::string_view entry, const std::string& host, std::string_view port) {
  const std::optional<IpAddress> ip = IpAddress::Parse(host);
  if (const std::size_t slash = entry.find('/'); slash != std::string_view::npos) {
    const std::optional<IpAddress> network = IpAddress::Parse(BareHost(entry.substr(0, slash)));
    std::size_t length = SIZE_MAX;
    std::from_chars(entry.data() + slash + 1, entry.data() + entry.size(), length);
    return ip && network && network->SharesPrefix(*ip, length);
  }
  // An IPv6 address has a port only after brackets.
  if (std::ranges::count(entry, ':') == 1 || entry.find("]:") != std::string_view::npos) {
    if (BareHost(entry.substr(entry.rfind(':') + 1)) != port) return false;
    entry = entry.substr(0, entry.rfind(':'));
  }
  std::string name = BareHost(entry);
  if (name == "*") return true;
  if (const std::optional<IpAddress> own = IpAddress::Parse(name))
    return ip && own->SharesPrefix(*ip, own->bits);
  if (name.starts_with("*.")) name.erase(0, 1);
  if (name.empty() || ip) return false;
  return name.starts_with('.') ? host.ends_with(name) : host == name || host.ends_with('.' + name);
}

std::string FirstSet(const char* upper, const char* lower) {
  for (const char* name : {upper, lower}) {
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0') return value;
  }
  return "";
}

}  // namespace

bool IsExemptFromProxy(std::string_view no_proxy, std::string_view host, std::string_view port) {
  for (std::size_t at = 0, end = 0; at < no_proxy.size(); at = end + 1) {
    end = std::min(no_proxy.find(',', at), no_proxy.size());
    if (Exempts(no_proxy.substr(at, end - at), BareHost(host), port)) return true;
  }
  return false;
}

std::string ProxyFromEnvironment(std::string_view scheme, std::string_view host,
                                 std::string_view port) {
  if (IsExemptFromProxy(FirstSet("NO_PROXY", "no_proxy"), host, port)) return "";
  return scheme == "https" ? FirstSet("HTTPS_PROXY", "https_proxy")
                           : FirstSet("HTTP_PROXY", "http_proxy");
}

}  // namespace placement::kube
