#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <string>

#include "placement/engine.hpp"

namespace placement::bench {

// Shares the wall time of real decisions out among their stages, through plugins that note when the
// engine reaches them. For one decision at a time. It must outlive the engines that it watches.
class StageClock {
 public:
  enum Stage : std::uint8_t {
    kClusterFilter,
    kRoom,
    kClusterScore,
    kSelect,
    kDivide,
    kAssign,  // Repair, trial placement and writing the decision, less the next two if watched.
    kNodeFilter,
    kNodeScore,  // With picking the best node and writing the decision.
    kRest,       // Checking and digesting the request, and freeing the last decision.
  };

  void WatchClusters(EngineOptions& options);
  // REQUIRES: the fleet has one cluster, since the nodes of several are looked at in parallel.
  void WatchNodes(EngineOptions& options);

  void Reset();
  // Ends the stage in progress. The caller enters kRest after each decision.
  void Enter(Stage stage);
  // The microseconds of each stage that was entered since Reset, by name.
  [[nodiscard]] std::map<std::string, double> Read() const;

 private:
  using Clock = std::chrono::steady_clock;

  std::array<Clock::duration, kRest + 1> spent_{};
  Stage stage_ = kRest;
  Clock::time_point since_;
};

}  // namespace placement::bench
