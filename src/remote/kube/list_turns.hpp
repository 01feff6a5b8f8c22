#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <list>
#include <map>
#include <mutex>

namespace placement::kube {

// Bounds the lists that are under way, as WatcherOptions::max_lists describes. Safe to call from
// any thread.
class ListTurns {
 public:
  explicit ListTurns(std::size_t most) : most_(std::max<std::size_t>(most, 1)) {}

  struct Claim {
    const void* client = nullptr;
    bool failed_before = false;
    std::function<void()> wake;  // Called, under a lock, when its turn has come.
    bool urgent = false;         // Only its client's other lists can make it wait.
    bool slow = false;           // It makes only its client's other lists wait.
  };

  // Whether `watch` has a turn. If not, it waits in line for one.
  bool Take(const void* watch, Claim claim);
  // Says that the server is slow to answer, so that other clients may have the turn too.
  void MarkSlow(const void* watch);
  // Gives up a turn or a place in line, if it has either.
  void Release(const void* watch);

 private:
  [[nodiscard]] bool Admits(const Claim& claim) const;
  void AdmitWaiting();

  const std::size_t most_;
  std::mutex mutex_;
  std::map<const void*, Claim> listing_;
  std::list<std::pair<const void*, Claim>> waiting_;
};

}  // namespace placement::kube
