#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>

namespace placement::cli {

// One line on standard error, if that is a terminal and the work lasts, and the handling of SIGINT
// and SIGTERM meanwhile. There is one at a time, and one thread at a time may use it.
class Progress {
 public:
  enum class OnInterrupt : std::uint8_t {
    kReport,  // Update returns false. A second signal ends the process.
    kExit,    // The process ends at once, for work that leaves nothing behind and cannot stop.
  };

  explicit Progress(std::string label, OnInterrupt on_interrupt = OnInterrupt::kReport);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();  // Erases the line.

  // A `total` of 0 is not known. Returns whether to go on.
  bool Update(std::size_t done, std::size_t total);

 private:
  std::string label_;
  bool on_terminal_;
  std::chrono::steady_clock::time_point next_draw_;
};

}  // namespace placement::cli
