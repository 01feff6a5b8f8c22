#include "src/remote/extender/client.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include <array>
#include <fstream>
#include <new>
#include <utility>

#include <algorithm>
#include <stop_token>
#include "src/remote/net/client/curl.hpp"

namespace placement::http {
namespace {

struct Reply {
  std::size_t limit = 0;
  std::string body;
  bool oversized = false;
};

// Counts what arrives, since a chunked reply announces no length.
std::size_t Receive(char* data, std::size_t /*one*/, std::size_t size, void* target) {
  Reply& reply = *static_cast<Reply*>(target);
  reply.oversized = size > reply.limit - reply.body.size();
  if (reply.oversized) return 0;
  try {
    reply.body.append(data, size);
  } catch (const std::bad_alloc&) {
    return 0;  // Nothing may be thrown through libcurl, which fails the call instead.
  }
  return size;
}

// As curl_easy_perform, but gives CURLE_ABORTED_BY_CALLBACK once the deadline has passed.
CURLcode Perform(CURLM* multi, CURL* easy, const Deadline& deadline) {
  using std::chrono::milliseconds;
  if (curl_multi_add_handle(multi, easy) != CURLM_OK) return CURLE_FAILED_INIT;
  const std::stop_callback wake(deadline.stop, [multi] { curl_multi_wakeup(multi); });
  CURLcode code = CURLE_ABORTED_BY_CALLBACK;
  while (!deadline.passed()) {
    int count = 0;
    if (curl_multi_perform(multi, &count) != CURLM_OK || count == 0) {
      const CURLMsg* done = curl_multi_info_read(multi, &count);
      code = done != nullptr ? done->data.result : CURLE_FAILED_INIT;
      break;
    }
    const auto left =
        std::chrono::ceil<milliseconds>(deadline.time - std::chrono::steady_clock::now());
    curl_multi_poll(multi, nullptr, 0,
                    static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, 1000)), nullptr);
  }
  curl_multi_remove_handle(multi, easy);
  return code;
}

Status CheckTls(const HttpExtenderOptions::Tls& tls) {
  if (tls.insecure && !(tls.ca_file.empty() && tls.ca_data.empty())) {
    return Status::Invalid("insecure", "would leave the CA unused; give one or the other");
  }
  if ((tls.cert_file.empty() && tls.cert_data.empty()) !=
      (tls.key_file.empty() && tls.key_data.empty())) {
    return Status::Invalid(
        "", "has only one of the client certificate and its key; give a certificate and its key");
  }
  struct Source {
    const char* field;
    const std::string& file;
    const std::string& data;
  };
  for (const auto& [field, file, data] : {Source{"caFile", tls.ca_file, tls.ca_data},
                                          Source{"certFile", tls.cert_file, tls.cert_data},
                                          Source{"keyFile", tls.key_file, tls.key_data}}) {
    if (data.empty() && !file.empty() && !std::ifstream(file)) {
      return Status::Invalid(field, fmt::format("{:?} cannot be read", file));
    }
  }
  return {};
}

Status Failed(std::string message) { return Status::Of(Status::Code::kFailed, std::move(message)); }

Status Unavailable(std::string message) {
  return Status::Of(Status::Code::kUnavailable, std::move(message));
}

}  // namespace

Result<std::unique_ptr<Client>> Client::Create(const HttpExtenderOptions& options) {
  if (StartCurl() != CURLE_OK) return Failed(curl_easy_strerror(StartCurl()));
  if (options.timeout.count() <= 0) return Status::Invalid("httpTimeout", "must be positive");
  if (const Status status = CheckTls(options.tls); !status.ok()) return status.Under("tlsConfig");
  Result<Address> address = Locate(options.url_prefix, "urlPrefix", "https://host:8443/scheduler",
                                   options.tls.server_name, "tlsConfig.serverName");
  if (!address.ok()) return address.status();
  return std::unique_ptr<Client>(new Client(options, *std::move(address)));
}

Result<Client::Session> Client::Open() const {
  Session session;
  if (session.easy == nullptr || session.multi == nullptr) throw std::bad_alloc();
  Settings settings(session.easy.get());
  settings.Set(CURLOPT_PROTOCOLS_STR, "http,https");
  settings.Set(CURLOPT_PROXY, "");
  settings.Set(CURLOPT_NOSIGNAL, 1L);
  settings.Set(CURLOPT_TIMEOUT_MS, static_cast<long>(options_.timeout.count()));
  settings.Set(CURLOPT_WRITEFUNCTION, Receive);

  const HttpExtenderOptions::Tls& tls = options_.tls;
  settings.Set(CURLOPT_SSL_VERIFYPEER, tls.insecure ? 0L : 1L);
  settings.Set(CURLOPT_SSL_VERIFYHOST, tls.insecure ? 0L : 2L);
  settings.Trust(tls.ca_data, tls.ca_file);
  settings.SetPem(CURLOPT_SSLCERT_BLOB, tls.cert_data, CURLOPT_SSLCERT, tls.cert_file);
  settings.SetPem(CURLOPT_SSLKEY_BLOB, tls.key_data, CURLOPT_SSLKEY, tls.key_file);
  if (settings.code() != CURLE_OK) return Failed(curl_easy_strerror(settings.code()));
  return session;
}

Result<Client::Session> Client::Borrow() const {
  std::unique_lock lock(mutex_);
  if (idle_.empty()) {
    lock.unlock();
    return Open();
  }
  Session session = std::move(idle_.back());
  idle_.pop_back();
  return session;
}

Result<std::string> Client::Post(std::string_view verb, std::string_view cluster,
                                 std::string_view body, const Deadline& deadline) const {
  Result<Session> borrowed = Borrow();
  if (!borrowed.ok()) return borrowed.status();
  CURL* session = borrowed->easy.get();

  const std::string url = fmt::format("{}/{}", address_.prefix, verb);
  const Lines route = MakeLines({address_.connect_to});
  // The empty Expect saves a round trip before a large body.
  const Lines headers = MakeLines(
      {"Content-Type: application/json", "Expect:", address_.host_header,
       "Placement-Cluster: " + Adopt(curl_easy_escape(session, std::string(cluster).c_str(), 0))});
  Reply reply{.limit = options_.max_reply_bytes};
  std::array<char, CURL_ERROR_SIZE> detail{};

  Settings settings(session);
  settings.Set(CURLOPT_URL, url.c_str());
  settings.Set(CURLOPT_CONNECT_TO, route.get());
  settings.Set(CURLOPT_HTTPHEADER, headers.get());
  settings.Set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
  settings.Set(CURLOPT_POSTFIELDS, body.data());
  settings.Set(CURLOPT_WRITEDATA, &reply);
  settings.Set(CURLOPT_ERRORBUFFER, detail.data());
  const CURLcode code = settings.code() == CURLE_OK
                            ? Perform(borrowed->multi.get(), session, deadline)
                            : settings.code();
  long status = 0;
  curl_easy_getinfo(session, CURLINFO_RESPONSE_CODE, &status);
  // Closing a connection can write here, long after this call.
  curl_easy_setopt(session, CURLOPT_ERRORBUFFER, static_cast<char*>(nullptr));
  {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(*std::move(borrowed));
  }

  if (code == CURLE_ABORTED_BY_CALLBACK) return deadline.status();
  if (reply.oversized) return Failed(fmt::format("the reply is over {} bytes", reply.limit));
  // libcurl's own words for these two hold the time taken, which would vary the output.
  if (code == CURLE_OPERATION_TIMEDOUT) {
    return Unavailable(fmt::format("no reply within {} ms", options_.timeout.count()));
  }
  if (code == CURLE_COULDNT_CONNECT) return Unavailable("cannot connect");
  if (code != CURLE_OK)
    return Unavailable(detail[0] != '\0' ? detail.data() : curl_easy_strerror(code));
  if (status != 200) return Failed(fmt::format("the reply has status {}, not 200", status));
  return std::move(reply.body);
}

}  // namespace placement::http
