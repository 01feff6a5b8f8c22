#pragma once

#include <functional>
#include <memory>
#include <string>

#include "placement/status.hpp"
#include "src/frontends/service/options.hpp"
#include "src/frontends/session/session.hpp"
#include "src/remote/net/server/log.hpp"

namespace placement::service {

// A session over HTTP. The process must ignore SIGPIPE.
class Service {
 public:
  // Listens, and logs where. While `ready` is false, /readyz and the routes under /v1 give 503. It
  // is called from any thread. `session` and `log` must outlive the service.
  static Result<std::unique_ptr<Service>> Start(const ServiceOptions& options,
                                                frontend::Session& session, const net::Log& log,
                                                std::function<bool()> ready);
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service();

  // Refuses new calls, and returns once those in flight have ended. After `drain_timeout`, what-ifs
  // are cancelled and clients are no longer waited for.
  void Drain();

 private:
  class Impl;
  explicit Service(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace placement::service
