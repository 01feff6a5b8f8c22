#include "src/http/client.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include <array>
#include <fstream>
#include <initializer_list>
#include <new>
#include <utility>

namespace placement::http {
namespace {

using Url = std::unique_ptr<CURLU, decltype(&curl_url_cleanup)>;
using Lines = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

std::string Adopt(char* text) {
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text == nullptr ? "" : text;
}

std::string PartOf(const Url& url, CURLUPart part) {
  char* text = nullptr;
  return curl_url_get(url.get(), part, &text, 0) == CURLUE_OK ? Adopt(text) : "";
}

std::string PrefixOf(const Url& url) {
  std::string text = PartOf(url, CURLUPART_URL);
  text.erase(text.find_last_not_of('/') + 1);
  return text;
}

// Those of `lines` that are not empty.
Lines MakeLines(std::initializer_list<std::string> lines) {
  Lines list(nullptr, curl_slist_free_all);
  for (const std::string& line : lines) {
    if (line.empty()) continue;
    curl_slist* head = curl_slist_append(list.get(), line.c_str());
    if (head == nullptr) throw std::bad_alloc();
    if (list == nullptr) list.reset(head);
  }
  return list;
}

// Keeps the first failure, so that no call goes out with a setting missing.
class Settings {
 public:
  explicit Settings(CURL* session) : session_(session) {}

  template <typename T>
  void Set(CURLoption option, T value) {
    if (code_ == CURLE_OK) code_ = curl_easy_setopt(session_, option, value);
  }

  void SetPem(CURLoption data_option, std::string data, CURLoption file_option,
              const std::string& file) {
    if (!data.empty()) {
      curl_blob blob{.data = data.data(), .len = data.size(), .flags = CURL_BLOB_COPY};
      Set(data_option, &blob);
    } else if (!file.empty()) {
      Set(file_option, file.c_str());
    }
  }

  [[nodiscard]] CURLcode code() const { return code_; }

 private:
  CURL* session_;
  CURLcode code_ = CURLE_OK;
};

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

Status CheckTls(const HttpExtenderOptions::Tls& tls) {
  if (tls.insecure && !(tls.ca_file.empty() && tls.ca_data.empty())) {
    return Status::Invalid("insecure", "would leave the CA unused; give one or the other");
  }
  if ((tls.cert_file.empty() && tls.cert_data.empty()) !=
      (tls.key_file.empty() && tls.key_data.empty())) {
    return Status::Invalid("", "has half of a client's identity; give a certificate and its key");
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

Status Failed(std::string message) { return Status::Invalid("", std::move(message)); }

}  // namespace

void Client::Closer::operator()(void* session) const { curl_easy_cleanup(session); }

Result<std::unique_ptr<Client>> Client::Create(const HttpExtenderOptions& options) {
  static const CURLcode kStarted = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (kStarted != CURLE_OK) return Failed(curl_easy_strerror(kStarted));
  if (options.timeout.count() <= 0) return Status::Invalid("httpTimeout", "must be positive");
  if (const Status status = CheckTls(options.tls); !status.ok()) return status.Under("tlsConfig");
  std::unique_ptr<Client> client(new Client(options));
  if (const Status status = client->Locate(); !status.ok()) return status;
  return client;
}

Status Client::Locate() {
  const Url url(curl_url(), curl_url_cleanup);
  const auto set = [&](CURLUPart part, const char* text) {
    return curl_url_set(url.get(), part, text, 0) == CURLUE_OK;
  };
  const bool parsed = set(CURLUPART_URL, options_.url_prefix.c_str());
  const std::string scheme = PartOf(url, CURLUPART_SCHEME);
  if (!parsed || (scheme != "http" && scheme != "https")) {
    return Status::Invalid("urlPrefix",
                           "is not an http or https URL; write it as https://host:8443/scheduler");
  }
  const std::string host = PartOf(url, CURLUPART_HOST);
  // libcurl checks a certificate against the URL's host, so the server name takes its place there.
  if (scheme == "https" && !options_.tls.server_name.empty()) {
    const std::string port = PartOf(url, CURLUPART_PORT);
    connect_to_ = fmt::format("::{}:", host);
    host_header_ = fmt::format("Host: {}{}{}", host, port.empty() ? "" : ":", port);
    if (!set(CURLUPART_HOST, options_.tls.server_name.c_str())) {
      return Status::Invalid("tlsConfig.serverName",
                             fmt::format("{:?} is not a host name", options_.tls.server_name));
    }
  }
  prefix_ = PrefixOf(url);
  set(CURLUPART_HOST, host.c_str());
  set(CURLUPART_USER, nullptr);
  set(CURLUPART_PASSWORD, nullptr);
  name_ = PrefixOf(url);
  return {};
}

Result<Client::Session> Client::Open() const {
  Session session(curl_easy_init());
  if (session == nullptr) throw std::bad_alloc();
  Settings settings(session.get());
  settings.Set(CURLOPT_PROTOCOLS_STR, "http,https");
  settings.Set(CURLOPT_PROXY, "");
  settings.Set(CURLOPT_NOSIGNAL, 1L);
  settings.Set(CURLOPT_TIMEOUT_MS, static_cast<long>(options_.timeout.count()));
  settings.Set(CURLOPT_WRITEFUNCTION, Receive);

  const HttpExtenderOptions::Tls& tls = options_.tls;
  settings.Set(CURLOPT_SSL_VERIFYPEER, tls.insecure ? 0L : 1L);
  settings.Set(CURLOPT_SSL_VERIFYHOST, tls.insecure ? 0L : 2L);
  if (!tls.ca_data.empty() || !tls.ca_file.empty()) {
    settings.Set(CURLOPT_CAINFO, static_cast<const char*>(nullptr));
    settings.Set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }
  settings.SetPem(CURLOPT_CAINFO_BLOB, tls.ca_data, CURLOPT_CAINFO, tls.ca_file);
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
                                 std::string_view body) const {
  Result<Session> borrowed = Borrow();
  if (!borrowed.ok()) return borrowed.status();
  CURL* session = borrowed->get();

  const std::string url = fmt::format("{}/{}", prefix_, verb);
  const Lines route = MakeLines({connect_to_});
  // The empty Expect saves a round trip before a large body.
  const Lines headers = MakeLines(
      {"Content-Type: application/json", "Expect:", host_header_,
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
  const CURLcode code = settings.code() == CURLE_OK ? curl_easy_perform(session) : settings.code();
  long status = 0;
  curl_easy_getinfo(session, CURLINFO_RESPONSE_CODE, &status);
  // Closing a connection can write here, long after this call.
  curl_easy_setopt(session, CURLOPT_ERRORBUFFER, static_cast<char*>(nullptr));
  {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(*std::move(borrowed));
  }

  if (reply.oversized) return Failed(fmt::format("the reply is over {} bytes", reply.limit));
  // libcurl's own words for these two hold the time taken, which would vary the output.
  if (code == CURLE_OPERATION_TIMEDOUT) {
    return Failed(fmt::format("no reply within {} ms", options_.timeout.count()));
  }
  if (code == CURLE_COULDNT_CONNECT) return Failed("cannot connect");
  if (code != CURLE_OK) return Failed(detail[0] != '\0' ? detail.data() : curl_easy_strerror(code));
  if (status != 200) return Failed(fmt::format("the reply has status {}, not 200", status));
  return std::move(reply.body);
}

}  // namespace placement::http
