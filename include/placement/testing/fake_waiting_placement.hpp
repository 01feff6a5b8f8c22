#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "placement/plugin/handle.hpp"

namespace placement::testing {

// Keeps the verdict that it is given, and never times out. Safe to call from any thread.
class FakeWaitingPlacement final : public WaitingPlacement {
 public:
  struct Rejected {
    std::string plugin;
    std::string message;
  };

  FakeWaitingPlacement(Request request, std::vector<std::string> pending, Decision decision = {});

  [[nodiscard]] const Request& request() const override { return request_; }
  [[nodiscard]] const Decision& decision() const override { return decision_; }
  [[nodiscard]] std::vector<std::string> PendingPlugins() const override;
  void Allow(std::string_view plugin) override;
  void Reject(std::string_view plugin, std::string_view message) override;

  // Whether every plugin allowed it before any rejected it.
  [[nodiscard]] bool allowed() const;
  [[nodiscard]] std::optional<Rejected> rejected() const;

 private:
  Request request_;
  Decision decision_;
  mutable std::mutex mutex_;
  std::vector<std::string> pending_;
  std::optional<Rejected> rejected_;
};

}  // namespace placement::testing
