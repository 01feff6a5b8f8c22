#include "src/remote/kube/exchange.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "src/remote/kube/endpoint.hpp"

namespace placement::kube {
namespace {

constexpr std::size_t kMaxReplyBytes = std::size_t{256} << 20;

Status CheckCall(const std::string& prefix, const Call& call) {
  const auto plain = [](std::string_view text, std::string_view banned) {
    return std::ranges::all_of(text, [&](char letter) {
      return letter >= ' ' && letter <= '~' && banned.find(letter) == std::string_view::npos;
    });
  };
  const std::string path = prefix + call.path;
  if (!path.starts_with('/') || !plain(path, " ?#")) {
    return Status::Invalid("path", fmt::format("{:?} must start with /, have its names escaped by "
                                               "PathSegment, and leave parameters to `query`",
                                               path));
  }
  if (call.method.empty() || !plain(call.method, " ")) {
    return Status::Invalid("method", "must be a word such as GET");
  }
  if (!plain(call.content_type, "")) return Status::Invalid("content_type", "must be one line");
  return call.timeout.count() > 0 ? Status() : Status::Invalid("timeout", "must be positive");
}

std::string UrlOfCall(const std::string& start, const Call& call) {
  std::string url = start + call.path;
  char separator = '?';
  for (const auto& [name, value] : call.query) {
    url += fmt::format("{}{}={}", separator, PathSegment(name), PathSegment(value));
    separator = '&';
  }
  return url;
}

void SetConnection(const Endpoint& endpoint, const Credential& credential,
                   http::Settings& settings) {
  settings.Set(CURLOPT_PROTOCOLS_STR, "http,https");
  settings.Set(CURLOPT_NOSIGNAL, 1L);
  settings.Set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  settings.Set(CURLOPT_CONNECTTIMEOUT, 10L);
  settings.Set(CURLOPT_TCP_KEEPALIVE, 1L);
  settings.Set(CURLOPT_TCP_KEEPIDLE, 15L);
  settings.Set(CURLOPT_TCP_KEEPINTVL, 3L);
#if LIBCURL_VERSION_NUM >= 0x075700
  settings.Set(CURLOPT_QUICK_EXIT, 1L);  // Do not wait for a name lookup that was given up on.
#endif

  settings.Set(CURLOPT_PROXY, endpoint.proxy().c_str());
  settings.Set(CURLOPT_NOPROXY, "");
  settings.Set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  settings.Trust(credential.ca, "");
  settings.SetPem(CURLOPT_SSLCERT_BLOB, credential.certificate, CURLOPT_SSLCERT, "");
  settings.SetPem(CURLOPT_SSLKEY_BLOB, credential.key, CURLOPT_SSLKEY, "");
  settings.Set(CURLOPT_KEYPASSWD, "");  // Or OpenSSL would ask for one.
}

}  // namespace

Result<std::unique_ptr<Exchange>> Exchange::Create(const Endpoint& endpoint,
                                                   const std::string& prefix, const Call& call,
                                                   SharedCredential credential, Consumer consumer) {
  if (Status status = CheckCall(prefix, call); !status.ok()) return status;
  std::unique_ptr<Exchange> exchange(new Exchange);
  if (exchange->handle_ == nullptr) throw std::bad_alloc();
  const http::Address& address = endpoint.address();
  const bool sends = !call.body.empty() || call.method == "POST" || call.method == "PUT";
  exchange->server_ = address.name;
  exchange->route_ = http::MakeLines({address.connect_to});
  exchange->headers_ = http::MakeLines(
      {"Accept: application/json", "User-Agent: placement", "Expect:", address.host_header,
       sends ? "Content-Type: " + call.content_type : "",
       credential->token.empty() ? "" : "Authorization: Bearer " + credential->token});

  // Redirects are not followed, so a credential goes to this server alone.
  http::Settings settings(exchange->handle());
  SetConnection(endpoint, *credential, settings);
  settings.Set(CURLOPT_URL, UrlOfCall(address.prefix + prefix, call).c_str());
  settings.Set(CURLOPT_PATH_AS_IS, 1L);
  settings.Set(CURLOPT_CONNECT_TO, exchange->route_.get());
  settings.Set(CURLOPT_HTTPHEADER, exchange->headers_.get());
  settings.Set(CURLOPT_CUSTOMREQUEST, call.method.c_str());
  settings.Set(CURLOPT_NOBODY, call.method == "HEAD" ? 1L : 0L);
  if (sends) {
    settings.Set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(call.body.size()));
    settings.Set(CURLOPT_COPYPOSTFIELDS, call.body.c_str());
  }
  if (!consumer) settings.Set(CURLOPT_ACCEPT_ENCODING, "gzip");
  settings.Set(CURLOPT_TIMEOUT_MS, static_cast<long>(call.timeout.count()));
  settings.Set(CURLOPT_ERRORBUFFER, exchange->detail_.data());
  settings.Set(CURLOPT_HEADERFUNCTION, &OnHeader);
  settings.Set(CURLOPT_HEADERDATA, exchange.get());
  settings.Set(CURLOPT_WRITEFUNCTION, &OnBody);
  settings.Set(CURLOPT_WRITEDATA, exchange.get());
  if (settings.code() != CURLE_OK) return exchange->Finish(settings.code());
  exchange->credential_ = std::move(credential);
  exchange->consumer_ = std::move(consumer);
  return exchange;
}

void Exchange::ShareConnection() {
  if (!server_.starts_with("https:")) return;
  curl_easy_setopt(handle(), CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_2TLS));
  curl_easy_setopt(handle(), CURLOPT_PIPEWAIT, 1L);
}

int Exchange::StatusSoFar() const {
  long status = 0;
  curl_easy_getinfo(handle(), CURLINFO_RESPONSE_CODE, &status);
  return static_cast<int>(status);
}

std::size_t Exchange::OnHeader(char* data, std::size_t /*one*/, std::size_t size, void* self) {
  const Exchange& exchange = *static_cast<Exchange*>(self);
  const bool last = size > 0 && (*data == '\r' || *data == '\n');
  if (last && exchange.consumer_ && exchange.StatusSoFar() == 200) exchange.consumer_({});
  return size;
}

std::size_t Exchange::OnBody(char* data, std::size_t /*one*/, std::size_t size, void* self) try {
  Exchange& exchange = *static_cast<Exchange*>(self);
  if (exchange.consumer_ && exchange.StatusSoFar() == 200) {
    return exchange.consumer_({data, size}) ? size : CURL_WRITEFUNC_PAUSE;
  }
  exchange.oversized_ = size > kMaxReplyBytes - exchange.response_.body.size();
  if (exchange.oversized_) return 0;
  exchange.response_.body.append(data, size);
  return size;
} catch (const std::bad_alloc&) {
  return 0;  // Nothing may be thrown through libcurl, which fails the call instead.
}

std::string Exchange::Explain(CURLcode code) const {
  if (oversized_) return fmt::format("the reply is larger than {} MiB", kMaxReplyBytes >> 20);
  // libcurl's own words for these vary with the time taken, or quote a proxy's URL.
  if (code == CURLE_OPERATION_TIMEDOUT) return "no reply in time";
  if (code == CURLE_COULDNT_CONNECT) return "cannot connect";
  if (code == CURLE_COULDNT_RESOLVE_PROXY) return "cannot find the proxy";
  std::string text = detail_[0] != '\0' ? detail_.data() : curl_easy_strerror(code);
  if (code == CURLE_PEER_FAILED_VERIFICATION) {
    text += "; check certificate-authority and tls-server-name";
  }
  return text;
}

Status Exchange::Finish(CURLcode code) {
  timed_out_ = code == CURLE_OPERATION_TIMEDOUT;
  if (code != CURLE_OK) return Status::Of(Status::Code::kFailed, Explain(code)).In(server_);
  response_.status = StatusSoFar();
  if (response_.ok()) return {};

  credential_->Mask(response_.body);
  curl_header* header = nullptr;
  if ((response_.status == 429 || response_.status >= 500) &&
      curl_easy_header(handle(), "Retry-After", 0, CURLH_HEADER, -1, &header) == CURLHE_OK) {
    curl_off_t seconds = 0;
    curl_easy_getinfo(handle(), CURLINFO_RETRY_AFTER, &seconds);
    retry_after_ = std::chrono::seconds(std::clamp<curl_off_t>(seconds, 0, 600));
  }
  return {};
}

}  // namespace placement::kube
