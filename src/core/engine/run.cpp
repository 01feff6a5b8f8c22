// Engine::Run: many requests on one snapshot, one after another, side by side, or together.
#include <algorithm>
#include <chrono>

#include "cache/fleet_data.hpp"
#include "placement/engine.hpp"
#include "src/core/engine/cycle.hpp"
#include "src/core/engine/fixes/fixes.hpp"
#include "src/core/engine/pending.hpp"
#include "src/core/engine/placer.hpp"
#include "src/core/engine/together.hpp"

namespace placement {
namespace {

// The clock only times the decisions; none depends on it.
std::chrono::nanoseconds TimeOf(const auto& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::steady_clock::now() - start;
}

class Batch {
 public:
  Batch(const Placer& placer, std::span<const Request> requests, RunResult& result)
      : placer_(placer), requests_(requests), units_(UnitsOf(requests)), result_(result) {}

  void RunInTurn(Fork& fork) {
    for (const Unit& unit : units_) {
      Time(unit, [&] { placer_.Place(fork, requests_, unit, false, result_.decisions); });
      Fix(unit, detail::Access::Peek(fork));
    }
  }

  void RunIndependently(const Snapshot& snapshot) {
    Fork seated(snapshot);
    SeatPendingPods(placer_.pipeline, seated);
    const Snapshot fleet = detail::Access::Peek(seated);
    const Parallelizer& parallelizer = placer_.parallelizer;
    // With enough requests to keep every thread busy, splitting one of them only costs time.
    const bool plenty = units_.size() >= 4 * static_cast<std::size_t>(parallelizer.threads());
    const CycleOptions cycle{placer_.options, plenty ? nullptr : &parallelizer};
    parallelizer.For(units_.size(), [&](std::size_t index) {
      const Unit& unit = units_[index];
      Time(unit, [&] {
        if (const std::size_t i = unit.members.front(); unit.need == Unit::Need::kAll) {
          result_.decisions[i] = RunCycle(placer_.pipeline, fleet, requests_[i], cycle).decision;
        } else {
          Fork own(fleet);
          placer_.Place(own, requests_, unit, false, result_.decisions);
        }
      });
    });
    for (const Unit& unit : units_) Fix(unit, fleet);
  }

 private:
  void Time(const Unit& unit, const auto& decide) {
    const auto each = TimeOf(decide) / std::ssize(unit.members);
    for (const std::size_t i : unit.members) result_.durations[i] = each;
  }

  void Fix(const Unit& unit, const Snapshot& fleet) {
    const std::size_t i = unit.members.front();
    if (!placer_.options.fixes || !MayHaveFixes(result_.decisions[i]) ||
        ++fixed_ > DecideOptions::kMostFixed)
      return;
    result_.fix_duration +=
        TimeOf([&] { AddFixes(placer_, fleet, requests_[i], result_.decisions[i]); });
  }

  const Placer& placer_;
  std::span<const Request> requests_;
  const std::vector<Unit> units_;
  RunResult& result_;
  std::size_t fixed_ = 0;
};

}  // namespace

RunResult Engine::Run(const Snapshot& snapshot, std::span<const Request> requests,
                      const RunOptions& options) const {
  RunResult result{.after = snapshot};
  result.decisions.resize(requests.size());
  result.durations.resize(requests.size());
  const Placer placer{impl_->pipeline, impl_->parallelizer, options.decide};
  if (options.independent && !options.together) {
    Batch(placer, requests, result).RunIndependently(snapshot);
    return result;
  }
  Fork fork(snapshot);
  if (options.together) {
    const auto all = TimeOf([&] { PlaceTogether(placer, fork, requests, result.decisions); });
    for (std::chrono::nanoseconds& each : result.durations) each = all / std::ssize(requests);
  } else {
    Batch(placer, requests, result).RunInTurn(fork);
  }
  result.after = fork.GetSnapshot();
  for (Decision& each : result.decisions) each.snapshot = snapshot.version();
  return result;
}

}  // namespace placement
