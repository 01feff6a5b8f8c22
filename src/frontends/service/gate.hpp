#pragma once

#include <array>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <mutex>

namespace placement::service {

// Counts the calls in flight. Heavy calls have a limit of their own, so that they never take the
// place of a decision. Safe from any thread.
class Gate {
 public:
  class Pass {
   public:
    // Throws HttpError if the gate is full or closed.
    Pass(Gate& gate, bool heavy);
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    ~Pass();

   private:
    Gate& gate_;
    bool heavy_;
  };

  Gate(std::size_t max_calls, std::size_t max_heavy_calls) : limits_{max_calls, max_heavy_calls} {}

  void Close();
  [[nodiscard]] bool closed() const;
  [[nodiscard]] std::size_t in_flight() const;
  // Returns whether the last call left in time.
  bool AwaitEmpty(std::chrono::seconds patience);

 private:
  const std::array<std::size_t, 2> limits_;
  mutable std::mutex mutex_;
  std::condition_variable left_;
  std::array<std::size_t, 2> counts_{};
  bool closed_ = false;
};

}  // namespace placement::service
