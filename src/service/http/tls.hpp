#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>

#include "placement/status.hpp"
#include "src/service/options.hpp"

namespace placement::service {

using TlsContext = std::shared_ptr<SSL_CTX>;

// Null without a certificate. A client may come without one of its own, as probes do, but not with
// one that `client_ca` did not sign.
Result<TlsContext> MakeTlsContext(const TlsFiles& files);

// Why this thread's last call of OpenSSL failed, or nothing if it did not say.
std::string TakeTlsError();

}  // namespace placement::service
