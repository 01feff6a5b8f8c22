#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

#include "placement/status.hpp"
#include "src/remote/net/server/connection.hpp"

namespace placement::net {

// Gives each connection a thread, so that a call is read, decided and answered with no hand-over.
// At the limit, a new connection takes the place of the one that has rested longest.
class Listener {
 public:
  // `serve` must not throw.
  Listener(std::function<TlsContext()> tls, std::size_t max_connections,
           std::function<void(Connection&)> serve);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() { Stop(); }

  // Returns the address with the port that was chosen.
  Result<Address> Start(Address address);
  // Cuts every connection, and waits until `serve` has returned for each.
  void Stop();

  [[nodiscard]] std::size_t connection_count() const;

 private:
  void AcceptAll();
  void Admit(int socket, const Address& peer);
  bool EvictOne();

  const std::function<TlsContext()> tls_;  // For each new connection. Null for plain HTTP.
  const std::size_t max_connections_;
  const std::function<void(Connection&)> serve_;
  int socket_ = -1;
  std::thread acceptor_;

  mutable std::mutex mutex_;
  std::condition_variable closed_;
  std::list<Connection> connections_;
};

}  // namespace placement::net
