#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "src/remote/net/server/address.hpp"
#include "src/remote/net/server/tls.hpp"

namespace placement::net {

// The bytes of one client, plain or through TLS, with a deadline on every wait. One thread uses it;
// any may call what is marked so.
class Connection {
 public:
  using Time = std::chrono::steady_clock::time_point;
  static Time In(std::chrono::seconds delay) { return std::chrono::steady_clock::now() + delay; }

  // Owns `socket`, which must not block. `tls` may be null.
  Connection(int socket, const Address& peer, SSL_CTX* tls);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  // These three fail at the deadline, and once the client has gone.
  bool Handshake(Time deadline);
  bool Receive(Time deadline);  // Adds to unread().
  bool Send(std::string_view bytes, Time deadline);

  [[nodiscard]] std::string_view unread() const { return std::string_view(input_).substr(taken_); }
  void Take(std::size_t count) { taken_ += count; }

  // Says that nothing more will be sent, and discards what still comes: closing on unread bytes
  // would reset the connection, and the client could lose the reply.
  void Linger(Time deadline);

  [[nodiscard]] const Address& peer() const { return peer_; }
  [[nodiscard]] bool certified() const;
  [[nodiscard]] bool abandoned() const;  // The client has hung up. From any thread.

  // From Claim to Rest it cannot be evicted. Claim fails if it has been.
  [[nodiscard]] bool Claim();
  void Rest();

  // From any thread.
  [[nodiscard]] Time resting_since() const { return resting_since_; }
  [[nodiscard]] bool evictable() const { return state_ == State::kResting; }
  bool Evict();
  void Cut() const;  // Ends every wait, claimed or not.

 private:
  enum class State : std::uint8_t { kResting, kClaimed, kEvicted };

  [[nodiscard]] bool Await(short events, Time deadline) const;
  // Repeats a read, write or handshake until it gets somewhere. Returns its result, or else 0.
  template <typename Step>
  std::size_t Retry(short events, Time deadline, const Step& step);

  int socket_;
  Address peer_;
  std::unique_ptr<SSL, void (*)(SSL*)> tls_;
  std::string input_;
  std::size_t taken_ = 0;
  std::atomic<State> state_ = State::kResting;
  std::atomic<Time> resting_since_ = std::chrono::steady_clock::now();
};

}  // namespace placement::net
