#include "src/remote/net/server/exchange.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <utility>

namespace placement::net {
namespace {

namespace http = boost::beast::http;

std::string_view FromBeast(boost::beast::string_view text) { return {text.data(), text.size()}; }

bool SameWord(std::string_view text, const char* word) {
  return boost::beast::iequals({text.data(), text.size()}, word);
}

HttpError BodyTooLarge(std::size_t limit) {
  return {413, fmt::format("the body is over {} bytes; split it, or raise --max-body", limit)};
}

}  // namespace

struct Exchange::Parser : http::request_parser<http::string_body> {};

Exchange::Exchange(Connection& connection, std::size_t max_body, std::chrono::seconds patience)
    : connection_(connection),
      max_body_(max_body),
      patience_(patience),
      deadline_(Connection::In(patience)),
      parser_(std::make_unique<Parser>()) {
  parser_->header_limit(kMaxHead);
  parser_->body_limit(max_body);
}

Exchange::~Exchange() = default;

void Exchange::Parse(bool whole) {
  in_step_ = false;
  std::size_t head_size = 0;
  while (!(whole ? parser_->is_done() : parser_->is_header_done())) {
    const std::string_view bytes = connection_.unread();
    boost::beast::error_code error = http::error::need_more;
    const std::size_t used =
        bytes.empty() ? 0 : parser_->put(boost::asio::buffer(bytes.data(), bytes.size()), error);
    connection_.Take(used);
    if (!whole) head_size += used;
    const bool hungry = error == http::error::need_more;
    // The parser's own limit covers neither a head that comes in pieces nor the lines of chunks.
    if (error == http::error::header_limit ||
        head_size + (hungry ? bytes.size() - used : 0) > kMaxHead)
      throw HttpError(
          431, fmt::format("{} over {} bytes",
                           whole ? "a chunk's header or the trailer is" : "the URL and headers are",
                           kMaxHead));
    if (error == http::error::body_limit) throw BodyTooLarge(max_body_);
    if (error && !hungry) throw HttpError(400, "this is not HTTP/1.1: " + error.message());
    if (hungry && !connection_.Receive(deadline_)) {
      if (std::chrono::steady_clock::now() < deadline_)
        throw HttpError(400, "the request was cut short");
      throw HttpError(408, fmt::format("the request took over {} s to arrive", patience_.count()));
    }
  }
  in_step_ = true;
}

void Exchange::ReadHead() {
  Parse(false);
  const std::size_t codings = parser_->get().count(http::field::transfer_encoding);
  if (codings > 1 || (codings == 1 && !SameWord(Header("Transfer-Encoding"), "chunked"))) {
    in_step_ = false;
    throw HttpError(400, "the only supported Transfer-Encoding is chunked");
  }
}

std::string Exchange::ReadBody() {
  if (const std::string_view coding = Header("Content-Encoding");
      !coding.empty() && !SameWord(coding, "identity"))
    throw HttpError(400, "the body has a Content-Encoding; send it uncompressed");
  if (!parser_->is_done() && SameWord(Header("Expect"), "100-continue"))
    connection_.Send("HTTP/1.1 100 Continue\r\n\r\n", deadline_);
  Parse(true);
  return std::move(parser_->get().body());
}

std::string_view Exchange::method() const { return FromBeast(parser_->get().method_string()); }

std::string_view Exchange::path() const {
  const std::string_view target = FromBeast(parser_->get().target());
  return target.substr(0, target.find('?'));
}

std::string_view Exchange::query() const {
  const std::string_view target = FromBeast(parser_->get().target());
  return target.substr(std::min(path().size() + 1, target.size()));
}

std::string_view Exchange::Header(std::string_view name) const {
  return FromBeast(parser_->get()[boost::beast::string_view(name.data(), name.size())]);
}

// A refused call keeps its connection if its whole body has come anyway.
bool Exchange::SkipBody() {
  if (parser_->is_done()) return true;
  const auto length = parser_->content_length();
  if (!length || *length > connection_.unread().size()) return false;
  connection_.Take(*length);
  return true;
}

bool Exchange::Send(const Response& response, bool last) {
  const bool again =
      !last && in_step_ && parser_->get().version() == 11 && parser_->keep_alive() && SkipBody();
  std::string bytes = fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\n"
      "X-Content-Type-Options: nosniff\r\n{}{}\r\n",
      response.status, FromBeast(http::obsolete_reason(static_cast<http::status>(response.status))),
      response.content_type, response.body.size(), response.headers,
      again ? "" : "Connection: close\r\n");
  std::string_view body = method() == "HEAD" ? std::string_view() : response.body;
  // A small reply goes as one packet, and a large one is not copied.
  constexpr std::size_t kSmall = 64 << 10;
  if (body.size() <= kSmall) bytes += std::exchange(body, {});
  const Connection::Time deadline = Connection::In(patience_);
  return connection_.Send(bytes, deadline) && connection_.Send(body, deadline) && again;
}

}  // namespace placement::net
