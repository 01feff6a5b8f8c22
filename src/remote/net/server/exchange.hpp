#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "src/remote/net/server/connection.hpp"

namespace placement::net {

// Ends a call with a status of 400 or above.
class HttpError : public std::runtime_error {
 public:
  HttpError(int status, const std::string& message) : runtime_error(message), status_(status) {}
  [[nodiscard]] int status() const { return status_; }

 private:
  int status_;
};

struct Response {
  int status = 200;
  std::string body;
  std::string_view content_type = "application/json";
  std::string headers;  // Any others, each ending in CRLF. Never a client's text.
};

// One HTTP/1.1 request and its reply. The body is read only when asked for, so a call can be
// refused on its head alone.
class Exchange {
 public:
  static constexpr std::size_t kMaxHead = 16 << 10;

  // The client has `patience` to send the request, and as much again to take the reply.
  Exchange(Connection& connection, std::size_t max_body, std::chrono::seconds patience);
  ~Exchange();

  // These throw HttpError.
  void ReadHead();
  [[nodiscard]] std::string ReadBody();

  // Each is empty if the head lacks it.
  [[nodiscard]] std::string_view method() const;
  [[nodiscard]] std::string_view path() const;
  [[nodiscard]] std::string_view query() const;
  [[nodiscard]] std::string_view Header(std::string_view name) const;

  // Returns whether the connection can take another request. It cannot after the `last`.
  bool Send(const Response& response, bool last);

 private:
  struct Parser;

  // Parses until the end of the head, or of the whole request.
  void Parse(bool whole);
  bool SkipBody();

  Connection& connection_;
  std::size_t max_body_;
  std::chrono::seconds patience_;
  Connection::Time deadline_;
  std::unique_ptr<Parser> parser_;
  bool in_step_ = false;  // No byte so far leaves a doubt about where the next request starts.
};

}  // namespace placement::net
