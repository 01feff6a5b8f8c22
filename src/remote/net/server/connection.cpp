#include "src/remote/net/server/connection.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

namespace placement::net {
namespace {

// A whole TLS record, so that none of one stays behind in OpenSSL where poll cannot see it.
constexpr int kReadSize = 16 << 10;

}  // namespace

Connection::Connection(int socket, const Address& peer, SSL_CTX* tls)
    : socket_(socket), peer_(peer), tls_(tls == nullptr ? nullptr : SSL_new(tls), SSL_free) {
  if (tls != nullptr && (!tls_ || SSL_set_fd(tls_.get(), socket) != 1)) Cut();
}

Connection::~Connection() { close(socket_); }

bool Connection::Await(short events, Time deadline) const {
  for (;;) {
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    if (left.count() <= 0) return false;
    pollfd watched = {.fd = socket_, .events = events};
    const int ready = poll(&watched, 1, static_cast<int>(left.count()));
    if (ready > 0) return true;
    if (ready < 0 && errno != EINTR) return false;
  }
}

template <typename Step>
std::size_t Connection::Retry(short events, Time deadline, const Step& step) {
  do {
    if (tls_) ERR_clear_error();
    const ssize_t result = step();
    if (result > 0) return static_cast<std::size_t>(result);
    if (tls_) {
      const int wish = SSL_get_error(tls_.get(), static_cast<int>(result));
      if (wish != SSL_ERROR_WANT_READ && wish != SSL_ERROR_WANT_WRITE) return 0;
      events = wish == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    } else if (result == 0 || errno != EAGAIN) {
      return 0;
    }
  } while (Await(events, deadline));
  return 0;
}

bool Connection::Handshake(Time deadline) {
  return !tls_ || Retry(POLLIN, deadline, [&] { return SSL_accept(tls_.get()); }) > 0;
}

bool Connection::Receive(Time deadline) {
  if (!Await(POLLIN, deadline)) return false;
  std::array<char, kReadSize> bytes;
  const std::size_t count = Retry(POLLIN, deadline, [&]() -> ssize_t {
    return tls_ ? SSL_read(tls_.get(), bytes.data(), kReadSize)
                : recv(socket_, bytes.data(), kReadSize, 0);
  });
  input_.erase(0, std::exchange(taken_, 0));
  input_.append(bytes.data(), count);
  return count > 0;
}

bool Connection::Send(std::string_view bytes, Time deadline) {
  while (!bytes.empty()) {
    const std::size_t size = std::min<std::size_t>(bytes.size(), 1 << 20);
    const std::size_t sent = Retry(POLLOUT, deadline, [&]() -> ssize_t {
      return tls_ ? SSL_write(tls_.get(), bytes.data(), static_cast<int>(size))
                  : send(socket_, bytes.data(), size, MSG_NOSIGNAL);
    });
    if (sent == 0) return false;
    bytes.remove_prefix(sent);
  }
  return true;
}

void Connection::Linger(Time deadline) {
  if (tls_) SSL_shutdown(tls_.get());
  shutdown(socket_, SHUT_WR);
  std::array<char, kReadSize> bytes;
  while (Await(POLLIN, deadline) && recv(socket_, bytes.data(), kReadSize, 0) > 0) {
  }
}

bool Connection::certified() const {
  return tls_ && SSL_get0_peer_certificate(tls_.get()) != nullptr &&
         SSL_get_verify_result(tls_.get()) == X509_V_OK;
}

bool Connection::abandoned() const {
  pollfd watched = {.fd = socket_, .events = POLLRDHUP};
  return poll(&watched, 1, 0) > 0;
}

bool Connection::Claim() {
  State expected = State::kResting;
  return state_.compare_exchange_strong(expected, State::kClaimed);
}

void Connection::Rest() {
  resting_since_ = std::chrono::steady_clock::now();
  State expected = State::kClaimed;
  state_.compare_exchange_strong(expected, State::kResting);
}

bool Connection::Evict() {
  State expected = State::kResting;
  if (!state_.compare_exchange_strong(expected, State::kEvicted)) return false;
  Cut();
  return true;
}

void Connection::Cut() const { shutdown(socket_, SHUT_RDWR); }

}  // namespace placement::net
