#include "src/remote/net/server/tls.hpp"

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <system_error>

namespace placement::net {

std::string TakeTlsError() {
  const auto first = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(first)) return std::generic_category().message(ERR_GET_REASON(first));
  const char* const reason = ERR_reason_error_string(first);
  return first == 0 || reason == nullptr ? "" : reason;
}

Status CheckTlsFiles(const TlsFiles& files) {
  if (files.certificate.empty() != files.key.empty())
    return Status::Invalid("", "--tls-cert and --tls-key go together");
  if (files.certificate.empty() && !files.client_ca.empty())
    return Status::Invalid("--client-ca", "it needs --tls-cert and --tls-key");
  return {};
}

Result<TlsContext> MakeTlsContext(const TlsFiles& files) {
  if (const Status status = CheckTlsFiles(files); !status.ok()) return status;
  if (files.certificate.empty()) return TlsContext();
  const TlsContext context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX* const tls = context.get();
  if (tls == nullptr) throw std::bad_alloc();
  SSL_CTX_set_min_proto_version(tls, TLS1_2_VERSION);
  SSL_CTX_set_options(tls, SSL_OP_IGNORE_UNEXPECTED_EOF);  // HTTP notices what is cut short.
  // Without resumption, every connection shows its certificate.
  SSL_CTX_set_options(tls, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
  SSL_CTX_set_session_cache_mode(tls, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(tls, 0);
  SSL_CTX_set_default_passwd_cb(tls, [](char*, int, int, void*) { return 0; });  // Never prompt.

  const auto refuse = [](const char* flag, const std::string& path, std::string_view wanted) {
    return Status::Invalid(
        flag, fmt::format("cannot use {:?} ({}); give {} as PEM", path, TakeTlsError(), wanted));
  };
  if (SSL_CTX_use_certificate_chain_file(tls, files.certificate.c_str()) != 1)
    return refuse("--tls-cert", files.certificate, "a certificate");
  if (SSL_CTX_use_PrivateKey_file(tls, files.key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(tls) != 1)
    return refuse("--tls-key", files.key, "the certificate's key, unencrypted,");
  if (!files.client_ca.empty()) {
    if (SSL_CTX_load_verify_file(tls, files.client_ca.c_str()) != 1)
      return refuse("--client-ca", files.client_ca, "certificates");
    SSL_CTX_set_client_CA_list(tls, SSL_load_client_CA_file(files.client_ca.c_str()));
    SSL_CTX_set_verify(tls, SSL_VERIFY_PEER, nullptr);
  }
  return context;
}

}  // namespace placement::net
