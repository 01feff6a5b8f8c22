#include "src/remote/kube/endpoint.hpp"

#include <arpa/inet.h>

#include "src/remote/kube/exchange.hpp"
#include "src/remote/kube/exec_plugin.hpp"
#include "src/remote/kube/proxy.hpp"
#include "src/remote/kube/secrets.hpp"

namespace placement::kube {
namespace {

struct UrlFacts {
  std::string scheme;  // Empty if it is no URL.
  bool loopback = false;
  bool has_user = false;
  bool has_query = false;
  std::string host;
  std::string port;
};

UrlFacts FactsOfUrl(const std::string& text) {
  const http::Url url(curl_url(), curl_url_cleanup);
  if (curl_url_set(url.get(), CURLUPART_URL, text.c_str(), CURLU_NON_SUPPORT_SCHEME) != CURLUE_OK) {
    return {};
  }
  const auto has = [&](CURLUPart part) { return !http::PartOf(url, part).empty(); };
  const std::string host = http::PartOf(url, CURLUPART_HOST);
  in_addr number{};
  return {.scheme = http::PartOf(url, CURLUPART_SCHEME),
          .loopback = host == "localhost" || host == "[::1]" ||
                      (host.starts_with("127.") && inet_pton(AF_INET, host.c_str(), &number) == 1),
          .has_user = has(CURLUPART_USER) || has(CURLUPART_PASSWORD),
          .has_query = has(CURLUPART_QUERY) || has(CURLUPART_FRAGMENT),
          .host = host,
          .port = http::PartOf(url, CURLUPART_PORT, CURLU_DEFAULT_PORT)};
}

std::string ProxyFor(const UrlFacts& server, const Config& config) {
  std::string url = config.proxy_url.empty() && !server.loopback
                        ? ProxyFromEnvironment(server.scheme, server.host, server.port)
                        : config.proxy_url;
  // As for kubectl, the proxy resolves the server's name.
  if (url.starts_with("socks5:")) url.insert(url.find(':'), "h");
  return url;
}

Status CheckProxy(const std::string& url) {
  if (url.empty()) return {};
  const UrlFacts proxy = FactsOfUrl(url);
  if (proxy.scheme != "http" && proxy.scheme != "https" && proxy.scheme != "socks5") {
    return Status::Invalid("proxy-url", "is not an http, https or socks5 URL");
  }
  if (proxy.has_user && proxy.scheme != "https" && !proxy.loopback) {
    return Status::Invalid("proxy-url", "would send its password unencrypted; use an https proxy");
  }
  return {};
}

Status CheckServer(const UrlFacts& server, const Config& config) {
  if (server.has_user || server.has_query) {
    return Status::Invalid("server",
                           "must have no user, password or query; write it as https://host:6443, "
                           "and give a token, a client certificate or an exec plugin");
  }
  const bool has_credential = !config.token.empty() || !config.token_file.empty() ||
                              !config.client_key.empty() || config.exec;
  if (server.scheme == "http" && has_credential && !(server.loopback && config.proxy_url.empty())) {
    return Status::Invalid("server",
                           "would get credentials unencrypted; use https, or a loopback address "
                           "with no proxy");
  }
  return CheckProxy(config.proxy_url);
}

Status CheckCredentials(Config& config) {
  if (config.client_certificate.empty() != config.client_key.empty()) {
    return Status::Invalid(config.client_key.empty() ? "client-key" : "client-certificate",
                           "is missing; give a certificate and its key");
  }
  if (config.client_key.find("ENCRYPTED") != std::string::npos) {
    return Status::Invalid("client-key", "is encrypted; decrypt it, or use an exec plugin");
  }
  if (!config.token.empty()) {
    const Result<std::string> token = CleanToken(config.token);
    if (!token.ok()) return token.status().Under("token");
    config.token = *token;
  } else if (!config.token_file.empty()) {
    return ReadTokenFile(config.token_file).status().Under("tokenFile");
  }
  return config.exec ? CheckExecPlugin(*config.exec).Under("exec") : Status();
}

}  // namespace

Result<std::shared_ptr<Endpoint>> Endpoint::Create(Config config) {
  if (const CURLcode code = http::StartCurl(); code != CURLE_OK) {
    return Status::Of(Status::Code::kFailed, curl_easy_strerror(code));
  }
  if (config.server.find("://") == std::string::npos) config.server.insert(0, "https://");
  Result<http::Address> address = http::Locate(config.server, "server", "https://host:6443",
                                               config.tls_server_name, "tls-server-name");
  if (!address.ok()) return address.status();
  const UrlFacts server = FactsOfUrl(config.server);
  if (Status status = CheckServer(server, config); !status.ok()) return status;
  if (Status status = CheckCredentials(config); !status.ok()) return status;
  std::string proxy = ProxyFor(server, config);
  return std::shared_ptr<Endpoint>(
      new Endpoint(std::move(config), *std::move(address), std::move(proxy)));
}

Endpoint::Endpoint(Config config, http::Address address, std::string proxy)
    : config_(std::move(config)),
      address_(std::move(address)),
      proxy_(std::move(proxy)),
      credentials_(config_) {}

Status Endpoint::Perform(Exchange& exchange, const std::stop_token& stop) {
  MultiHandle multi(nullptr, curl_multi_cleanup);
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    multi = std::move(idle_.back());
    idle_.pop_back();
  }
  if (multi == nullptr) multi.reset(curl_multi_init());
  if (multi == nullptr) throw std::bad_alloc();

  // Unlike curl_easy_perform, a multi handle can be woken at once.
  CURLMcode code = curl_multi_add_handle(multi.get(), exchange.handle());
  {
    const std::stop_callback wake(stop, [&] { curl_multi_wakeup(multi.get()); });
    for (int running = 1; code == CURLM_OK && !stop.stop_requested();) {
      code = curl_multi_perform(multi.get(), &running);
      if (code != CURLM_OK || running == 0) break;
      code = curl_multi_poll(multi.get(), nullptr, 0, 1000, nullptr);
    }
  }
  int left = 0;
  Status outcome = Status::Of(Status::Code::kCancelled, "cancelled");
  if (const CURLMsg* done = curl_multi_info_read(multi.get(), &left)) {
    outcome = exchange.Finish(done->data.result);
  } else if (code != CURLM_OK) {
    outcome = Status::Of(Status::Code::kFailed, curl_multi_strerror(code));
  }
  curl_multi_remove_handle(multi.get(), exchange.handle());
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(multi));
  return outcome;
}

}  // namespace placement::kube
