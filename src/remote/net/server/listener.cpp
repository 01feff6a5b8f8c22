#include "src/remote/net/server/listener.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace placement::net {

Listener::Listener(std::function<TlsContext()> tls, std::size_t max_connections,
                   std::function<void(Connection&)> serve)
    : tls_(std::move(tls)), max_connections_(max_connections), serve_(std::move(serve)) {}

Result<Address> Listener::Start(Address address) {
  const int on = 1;
  socket_ = socket(address.storage.ss_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  // Connections inherit TCP_NODELAY.
  if (socket_ < 0 || setsockopt(socket_, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) != 0 ||
      setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)) != 0 ||
      bind(socket_, address.raw(), address.size) != 0 || listen(socket_, SOMAXCONN) != 0 ||
      getsockname(socket_, address.raw(), &address.size) != 0) {
    const std::string reason = std::generic_category().message(errno);
    return Status::Of(Status::Code::kFailed,
                      fmt::format("cannot listen on {}: {}", address.ToString(), reason));
  }
  acceptor_ = std::thread(&Listener::AcceptAll, this);
  return address;
}

void Listener::Stop() {
  if (socket_ < 0) return;
  shutdown(socket_, SHUT_RDWR);
  if (acceptor_.joinable()) acceptor_.join();
  close(std::exchange(socket_, -1));
  std::unique_lock lock(mutex_);
  for (const Connection& connection : connections_) connection.Cut();
  closed_.wait(lock, [&] { return connections_.empty(); });
}

std::size_t Listener::connection_count() const {
  const std::scoped_lock lock(mutex_);
  return connections_.size();
}

void Listener::AcceptAll() {
  for (;;) {
    Address peer;
    const int accepted = accept4(socket_, peer.raw(), &peer.size, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (accepted >= 0) {
      Admit(accepted, peer);
    } else if (errno == EINVAL) {
      return;  // Stop has shut the socket down.
    } else if (errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == ENOBUFS) {
      std::unique_lock lock(mutex_);
      EvictOne();
      closed_.wait_for(lock, std::chrono::milliseconds(100));
    }
  }
}

void Listener::Admit(int socket, const Address& peer) {
  const TlsContext tls = tls_ ? tls_() : nullptr;
  std::unique_lock lock(mutex_);
  if (connections_.size() >= max_connections_) {
    if (!EvictOne()) {
      close(socket);
      return;
    }
    closed_.wait(lock, [&] { return connections_.size() < max_connections_; });
  }
  const auto connection = connections_.emplace(connections_.end(), socket, peer, tls.get());
  try {
    std::thread([this, connection] {
      serve_(*connection);
      const std::scoped_lock closing(mutex_);
      connections_.erase(connection);
      closed_.notify_all();
    }).detach();
  } catch (const std::system_error&) {  // There is no thread to be had.
    connections_.erase(connection);
    EvictOne();
  }
}

bool Listener::EvictOne() {
  for (;;) {
    Connection* oldest = nullptr;
    for (Connection& each : connections_) {
      if (each.evictable() && (oldest == nullptr || each.resting_since() < oldest->resting_since()))
        oldest = &each;
    }
    if (oldest == nullptr) return false;
    if (oldest->Evict()) return true;
  }
}

}  // namespace placement::net
