#pragma once

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "placement/status.hpp"

namespace placement::net {

// Calls `load` now, and gives a function that returns its latest result. That function loads again
// once a second at most, and keeps the last value while loading fails, as when a certificate has
// been replaced and its key not yet. It is safe to call from any thread. `paths` are the
// files that `load` reads, or empty. If one is a pipe, nothing is loaded again.
template <typename T>
Result<std::function<T()>> Reloaded(std::initializer_list<std::string> paths,
                                    std::function<Result<T>()> load) {
  using Clock = std::chrono::steady_clock;
  struct State {
    std::mutex mutex;
    T value;
    Clock::time_point loaded_at = Clock::now();
  };
  Result<T> first = load();
  if (!first.ok()) return first.status();
  if (std::error_code error; std::ranges::any_of(
          paths, [&](const std::string& path) { return std::filesystem::is_fifo(path, error); }))
    return std::function<T()>([value = *std::move(first)] { return value; });
  const auto state = std::make_shared<State>();
  state->value = *std::move(first);
  return std::function<T()>([state, load = std::move(load)] {
    const std::scoped_lock lock(state->mutex);
    if (const Clock::time_point now = Clock::now();
        now >= state->loaded_at + std::chrono::seconds(1)) {
      state->loaded_at = now;
      if (Result<T> fresh = load(); fresh.ok()) state->value = *std::move(fresh);
    }
    return state->value;
  });
}

}  // namespace placement::net
