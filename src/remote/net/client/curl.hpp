#pragma once

#include <curl/curl.h>
#include <fmt/format.h>

#include <initializer_list>
#include <memory>
#include <new>
#include <string>

#include "placement/status.hpp"
#include "src/remote/net/client/address.hpp"

// What the extenders' client and the Kubernetes client both need of libcurl. It is all inline, so
// that neither library links the other.
namespace placement::http {

inline CURLcode StartCurl() {
  static const CURLcode kStarted = curl_global_init(CURL_GLOBAL_DEFAULT);
  return kStarted;
}

using Url = std::unique_ptr<CURLU, decltype(&curl_url_cleanup)>;
using Lines = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

inline std::string Adopt(char* text) {
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text == nullptr ? "" : text;
}

inline std::string PartOf(const Url& url, CURLUPart part, unsigned int flags = 0) {
  char* text = nullptr;
  return curl_url_get(url.get(), part, &text, flags) == CURLUE_OK ? Adopt(text) : "";
}

inline std::string PrefixOf(const Url& url) {
  std::string text = PartOf(url, CURLUPART_URL);
  text.erase(text.find_last_not_of('/') + 1);
  return text;
}

// Those of `lines` that are not empty.
inline Lines MakeLines(std::initializer_list<std::string> lines) {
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

  // In place of the system's authorities, unless both are empty.
  void Trust(const std::string& ca_data, const std::string& ca_file) {
    if (ca_data.empty() && ca_file.empty()) return;
    Set(CURLOPT_CAINFO, static_cast<const char*>(nullptr));
    Set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    SetPem(CURLOPT_CAINFO_BLOB, ca_data, CURLOPT_CAINFO, ca_file);
  }

  [[nodiscard]] CURLcode code() const { return code_; }

 private:
  CURL* session_;
  CURLcode code_ = CURLE_OK;
};

// Errors are placed in the two fields. `example` is a URL that would work.
inline Result<Address> Locate(const std::string& text, const char* field, const char* example,
                              const std::string& server_name, const char* server_name_field) {
  const Url url(curl_url(), curl_url_cleanup);
  const auto set = [&](CURLUPart part, const char* value) {
    return curl_url_set(url.get(), part, value, 0) == CURLUE_OK;
  };
  const bool parsed = set(CURLUPART_URL, text.c_str());
  const std::string scheme = PartOf(url, CURLUPART_SCHEME);
  if (!parsed || (scheme != "http" && scheme != "https")) {
    return Status::Invalid(field,
                           fmt::format("is not an http or https URL; write it as {}", example));
  }
  Address address;
  const std::string host = PartOf(url, CURLUPART_HOST);
  // libcurl checks a certificate against the URL's host, so the server name takes its place there.
  if (scheme == "https" && !server_name.empty()) {
    const std::string port = PartOf(url, CURLUPART_PORT);
    address.connect_to = fmt::format("::{}:", host);
    address.host_header = fmt::format("Host: {}{}{}", host, port.empty() ? "" : ":", port);
    if (!set(CURLUPART_HOST, server_name.c_str())) {
      return Status::Invalid(server_name_field,
                             fmt::format("{:?} is not a host name", server_name));
    }
  }
  address.prefix = PrefixOf(url);
  set(CURLUPART_HOST, host.c_str());
  set(CURLUPART_USER, nullptr);
  set(CURLUPART_PASSWORD, nullptr);
  address.name = PrefixOf(url);
  return address;
}

}  // namespace placement::http
