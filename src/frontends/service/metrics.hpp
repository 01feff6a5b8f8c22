#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "placement/snapshot.hpp"

namespace placement::service {

// What /metrics shows. Safe from any thread.
class Metrics {
 public:
  struct Levels {
    Snapshot fleet;
    bool ready = false;
    std::size_t connections = 0;
    std::size_t calls = 0;
  };

  Metrics();
  ~Metrics();

  // REQUIRES: `route` is one of a fixed few, never a client's text.
  void CountCall(std::string_view route, int status, std::chrono::duration<double> time);
  void CountDecisions(std::size_t scheduled, std::size_t unschedulable);

  // In Prometheus' text format.
  [[nodiscard]] std::string Render(const Levels& levels) const;

 private:
  struct Series;
  std::unique_ptr<Series> series_;
};

}  // namespace placement::service
