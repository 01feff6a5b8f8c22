#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include <curl/curl.h>
#include "placement/deadline.hpp"
#include "placement/http_extender.hpp"
#include "src/remote/net/client/address.hpp"

namespace placement::http {

// Posts JSON to one server. Safe to call from any thread.
class Client {
 public:
  // Reads the URL, the limits and the TLS settings of `options`.
  static Result<std::unique_ptr<Client>> Create(const HttpExtenderOptions& options);

  // The prefix without a password or trailing slashes, fit for messages.
  [[nodiscard]] const std::string& name() const { return address_.name; }

  // The body of a reply with status 200. `cluster` goes into a header. The call ends as soon as
  // `deadline` passes.
  Result<std::string> Post(std::string_view verb, std::string_view cluster, std::string_view body,
                           const Deadline& deadline) const;

 private:
  // Serves one call at a time, and keeps its connection afterwards. The call runs under a multi
  // handle of its own, because another thread can wake that.
  struct Session {
    std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi{curl_multi_init(),
                                                                curl_multi_cleanup};
    std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy{curl_easy_init(), curl_easy_cleanup};
  };

  Client(HttpExtenderOptions options, Address address)
      : options_(std::move(options)), address_(std::move(address)) {}

  Result<Session> Open() const;
  Result<Session> Borrow() const;

  HttpExtenderOptions options_;
  Address address_;

  mutable std::mutex mutex_;
  mutable std::vector<Session> idle_;
};

}  // namespace placement::http
