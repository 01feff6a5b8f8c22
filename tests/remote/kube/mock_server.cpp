#include "tests/remote/kube/mock_server.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <stdexcept>

namespace placement::testing {
namespace {

bool Readable(const kube::Descriptor& socket,
              std::chrono::milliseconds patience = std::chrono::seconds(20)) {
  pollfd watched{.fd = socket.get(), .events = POLLIN};
  return poll(&watched, 1, static_cast<int>(patience.count())) == 1;
}

bool IsWholeRequest(const std::string& text) {
  constexpr std::string_view kLength = "Content-Length: ";
  const std::size_t end = text.find("\r\n\r\n");
  if (end == std::string::npos) return false;
  const std::size_t length = text.find(kLength);
  return length > end || text.size() >= end + 4 + std::stoul(text.substr(length + kLength.size()));
}

}  // namespace

Visit::Visit(int socket) : socket_(socket) {
  std::array<char, 4096> buffer{};
  while (!IsWholeRequest(text_)) {
    const ssize_t size = Readable(socket_) ? read(socket, buffer.data(), buffer.size()) : 0;
    if (size <= 0) throw std::runtime_error("a request ended early: " + text_);
    text_.append(buffer.data(), static_cast<std::size_t>(size));
  }
}

std::string Visit::target() const {
  const std::size_t begin = text_.find(' ') + 1;
  return text_.substr(begin, text_.find(' ', begin) - begin);
}

void Visit::Reply(int status, std::string_view body, std::string_view headers) const {
  Write(fmt::format("HTTP/1.1 {} X\r\nConnection: close\r\nContent-Length: {}\r\n{}\r\n{}", status,
                    body.size(), headers, body));
}

void Visit::Stream(std::string_view bytes) const {
  Write(fmt::format("HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{}", bytes));
}

void Visit::Write(std::string_view bytes) const {
  send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

bool Visit::Closed() const {
  char byte = 0;
  return Readable(socket_) && read(socket_.get(), &byte, 1) <= 0;
}

MockServer::MockServer() : listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(listener_.get(), generic, size) != 0 || listen(listener_.get(), SOMAXCONN) != 0 ||
      getsockname(listener_.get(), generic, &size) != 0) {
    throw std::runtime_error("cannot listen on 127.0.0.1");
  }
  url_ = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
}

std::shared_ptr<kube::Client> MockServer::Client(kube::Config config) const {
  if (config.server.empty()) config.server = url_;
  const auto client = kube::Client::Create(std::move(config));
  if (!client.ok()) throw std::runtime_error(client.status().ToString());
  return *client;
}

std::unique_ptr<Visit> MockServer::Next() const {
  if (!Readable(listener_)) throw std::runtime_error("no request came");
  return std::make_unique<Visit>(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
}

bool MockServer::QuietFor(std::chrono::milliseconds time) const {
  return !Readable(listener_, time);
}

}  // namespace placement::testing
