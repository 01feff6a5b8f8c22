#include "src/frontends/service/gate.hpp"

#include <fmt/format.h>

#include "src/remote/net/server/exchange.hpp"

namespace placement::service {

Gate::Pass::Pass(Gate& gate, bool heavy, const net::Connection& connection)
    : gate_(gate), heavy_(heavy), connection_(connection) {
  const std::scoped_lock lock(gate.mutex_);
  if (gate.closed_) throw net::HttpError(503, "the service is shutting down");
  if (gate.counts_[heavy] >= gate.limits_[heavy]) {
    throw net::HttpError(503,
                         fmt::format("the limit of {} {} at once is reached; retry, or raise {}",
                                     gate.limits_[heavy], heavy ? "heavy calls" : "calls",
                                     heavy ? "--max-heavy-calls" : "--max-calls"));
  }
  gate.passes_.push_back(this);
  ++gate.counts_[heavy];
}

Gate::Pass::~Pass() {
  const std::scoped_lock lock(gate_.mutex_);
  std::erase(gate_.passes_, this);
  --gate_.counts_[heavy_];
  gate_.left_.notify_all();
}

void Gate::Close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
}

void Gate::StopCalls() {
  const std::scoped_lock lock(mutex_);
  for (Pass* pass : passes_) pass->stop_.request_stop();
}

void Gate::WatchClients(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kInterval(50);
  std::condition_variable_any sleep;
  std::unique_lock lock(mutex_);
  while (!sleep.wait_for(lock, stop, kInterval, [&] { return stop.stop_requested(); })) {
    for (Pass* pass : passes_) {
      if (pass->connection_.abandoned()) pass->stop_.request_stop();
    }
  }
}

bool Gate::closed() const {
  const std::scoped_lock lock(mutex_);
  return closed_;
}

std::size_t Gate::in_flight() const {
  const std::scoped_lock lock(mutex_);
  return counts_[0] + counts_[1];
}

bool Gate::AwaitEmpty(std::chrono::seconds patience) {
  std::unique_lock lock(mutex_);
  return left_.wait_for(lock, patience, [&] { return counts_[0] + counts_[1] == 0; });
}

}  // namespace placement::service
