#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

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

  // The body of a reply with status 200. `cluster` goes into a header.
  Result<std::string> Post(std::string_view verb, std::string_view cluster,
                           std::string_view body) const;

 private:
  struct Closer {
    void operator()(void* session) const;
  };
  // libcurl's easy handle, which serves one call at a time and keeps its connection afterwards.
  using Session = std::unique_ptr<void, Closer>;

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
