#pragma once

#include <array>
#include <functional>

#include "placement/status.hpp"
#include "src/frontends/service/options.hpp"
#include "src/remote/net/server/address.hpp"
#include "src/remote/net/server/exchange.hpp"

namespace placement::service {

// The address to listen on, unless the options contradict each other or would expose the service.
// It opens no file and no socket.
Result<net::Address> CheckOptions(const ServiceOptions& options);

// Who may call.
class Access {
 public:
  static Result<Access> Create(const ServiceOptions& options);

  // Throws HttpError. `certified` says that the client has shown a trusted certificate.
  void Check(const net::Exchange& exchange, bool certified) const;

 private:
  // Digests are compared, so that the time taken tells nothing, not even the token's length.
  using Digest = std::array<unsigned char, 32>;
  static Digest DigestOf(std::string_view text);

  [[nodiscard]] bool HasToken(const net::Exchange& exchange) const;

  std::function<Digest()> token_;  // Null if no token admits.
  bool certificates_ = false;
};

}  // namespace placement::service
