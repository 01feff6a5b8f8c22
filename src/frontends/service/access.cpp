#include "src/frontends/service/access.hpp"
#include "src/remote/net/server/reloaded.hpp"

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/sha.h>
#include <strings.h>

#include <algorithm>
#include <fstream>

namespace placement::service {
namespace {

Result<std::string> ReadToken(const std::string& path) {
  constexpr std::size_t kShortest = 16;
  constexpr std::size_t kLongest = 4096;
  const auto refuse = [&](std::string_view problem) {
    return Status::Invalid("--token-file", fmt::format("{:?} {}", path, problem));
  };
  std::ifstream file(path);
  if (!file) return refuse("cannot be read");
  std::string token;
  std::string more;
  file.width(kLongest);
  file >> token;
  file.width(1);
  file >> more;
  if (token.starts_with("\xEF\xBB\xBF")) token.erase(0, 3);
  if (token.size() < kShortest || !more.empty() ||
      !std::ranges::all_of(token, [](char each) { return each > ' ' && each <= '~'; })) {
    return refuse(fmt::format(
        "must hold one word of {} to {} ASCII characters; make one with: openssl rand -hex 32",
        kShortest, kLongest));
  }
  return token;
}

bool NamesLoopback(std::string_view host) {
  std::optional<net::Address> address = net::Address::Parse(host);
  if (!address) address = net::Address::Parse(std::string(host) + ":0");
  return address && address->loopback();
}

}  // namespace

Result<net::Address> CheckOptions(const ServiceOptions& options) {
  const Result<net::Address> address = net::Address::ParseOption(options.listen, 8471);
  if (!address.ok()) return address.status().Under("--listen");
  const net::TlsFiles& tls = options.tls;
  if (const Status status = net::CheckTlsFiles(tls); !status.ok()) return status;
  if (!address->loopback() &&
      (tls.certificate.empty() || (options.token_file.empty() && tls.client_ca.empty()))) {
    return Status::Invalid("--listen",
                           fmt::format("{} is not loopback, so it needs --tls-cert, --tls-key and "
                                       "either --token-file or --client-ca",
                                       address->ToString()));
  }
  if (options.max_connections <= options.max_calls + options.max_heavy_calls) {
    return Status::Invalid("--max-connections",
                           "it must be more than --max-calls and --max-heavy-calls together, so "
                           "that probes always get through");
  }
  return *address;
}

Result<Access> Access::Create(const ServiceOptions& options) {
  Access access;
  access.certificates_ = !options.tls.client_ca.empty();
  if (!options.token_file.empty()) {
    const auto digest = net::Reloaded<Digest>({options.token_file},
                                              [path = options.token_file]() -> Result<Digest> {
                                                const Result<std::string> token = ReadToken(path);
                                                if (!token.ok()) return token.status();
                                                return DigestOf(*token);
                                              });
    if (!digest.ok()) return digest.status();
    access.token_ = *digest;
  }
  return access;
}

Access::Digest Access::DigestOf(std::string_view text) {
  Digest digest{};
  if (SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data()) ==
      nullptr)
    throw std::runtime_error("SHA-256 failed");
  return digest;
}

bool Access::HasToken(const net::Exchange& exchange) const {
  constexpr std::string_view kScheme = "Bearer ";
  const std::string_view given = exchange.Header("Authorization");
  return token_ && given.size() > kScheme.size() &&
         strncasecmp(given.data(), kScheme.data(), kScheme.size()) == 0 &&
         CRYPTO_memcmp(DigestOf(given.substr(kScheme.size())).data(), token_().data(),
                       sizeof(Digest)) == 0;
}

void Access::Check(const net::Exchange& exchange, bool certified) const {
  if (HasToken(exchange)) return;
  if (!certified && (token_ || certificates_)) {
    throw net::HttpError(401, fmt::format("this route needs {}{}{}",
                                          token_ ? "the token, as Authorization: Bearer TOKEN" : "",
                                          token_ && certificates_ ? ", or " : "",
                                          certificates_ ? "a client certificate" : ""));
  }
  // A browser lends any page its place on loopback, and its certificate too. It names the page in
  // Origin on every POST. A page that points its own name at loopback shows in Host.
  if (!exchange.Header("Origin").empty())
    throw net::HttpError(403, "calls from web pages need a token; see --token-file");
  if (!certified && !NamesLoopback(exchange.Header("Host"))) {
    throw net::HttpError(403,
                         "without a token, Host must be localhost or a loopback address; see "
                         "--token-file");
  }
}

}  // namespace placement::service
