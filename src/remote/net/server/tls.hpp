#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>

#include "placement/status.hpp"

namespace placement::net {

struct TlsFiles {
  std::string certificate;  // With its chain. Empty for plain HTTP.
  std::string key;
  std::string client_ca;  // Empty if clients' certificates do not count.
};

using TlsContext = std::shared_ptr<SSL_CTX>;

// Whether they are given in a combination that makes sense. It opens none.
Status CheckTlsFiles(const TlsFiles& files);

// Null without a certificate. A client may come without one of its own, as probes do, but not with
// one that `client_ca` did not sign.
Result<TlsContext> MakeTlsContext(const TlsFiles& files);

// Why this thread's last call of OpenSSL failed, or nothing if it did not say.
std::string TakeTlsError();

}  // namespace placement::net
