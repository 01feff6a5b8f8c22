#pragma once

#include <array>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "placement/kube/client.hpp"
#include "src/remote/kube/credentials.hpp"
#include "src/remote/net/client/curl.hpp"

namespace placement::kube {

// One request and its reply, ready for a multi handle to run. For one thread at a time.
class Exchange {
 public:
  // Takes a part of a body, or returns false to pause the transfer and be offered it again.
  // It is first called with nothing, when the headers have come.
  using Consumer = std::function<bool(std::string_view bytes)>;

  // `prefix` goes before the call's path. A `consumer` gets the body of a reply with status 200.
  static Result<std::unique_ptr<Exchange>> Create(const Endpoint& endpoint,
                                                  const std::string& prefix, const Call& call,
                                                  SharedCredential credential,
                                                  Consumer consumer = nullptr);

  // Has it use HTTP/2 if the server offers that, on one connection with the multi handle's others.
  void ShareConnection();

  [[nodiscard]] CURL* handle() const { return handle_.get(); }
  [[nodiscard]] const SharedCredential& credential() const { return credential_; }

  // Takes libcurl's result, and says why there is no whole reply, if there is none.
  Status Finish(CURLcode code);
  // These three are known after Finish.
  [[nodiscard]] bool timed_out() const { return timed_out_; }
  [[nodiscard]] Response& response() { return response_; }
  [[nodiscard]] std::optional<std::chrono::seconds> retry_after() const { return retry_after_; }

 private:
  Exchange() = default;

  static std::size_t OnHeader(char* data, std::size_t one, std::size_t size, void* self);
  static std::size_t OnBody(char* data, std::size_t one, std::size_t size, void* self);
  [[nodiscard]] int StatusSoFar() const;
  [[nodiscard]] std::string Explain(CURLcode code) const;

  std::string server_;
  SharedCredential credential_;
  Consumer consumer_;
  http::Lines headers_{nullptr, curl_slist_free_all};
  http::Lines route_{nullptr, curl_slist_free_all};
  std::array<char, CURL_ERROR_SIZE> detail_{};
  Response response_;
  bool oversized_ = false;
  bool timed_out_ = false;
  std::optional<std::chrono::seconds> retry_after_;
  // Last, as it refers to the others.
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace placement::kube
