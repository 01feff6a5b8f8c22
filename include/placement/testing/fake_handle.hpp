#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "placement/plugin/handle.hpp"
#include "placement/testing/fake_host.hpp"
#include "placement/testing/fake_nominator.hpp"
#include "placement/testing/fake_waiting_placement.hpp"
#include "placement/testing/fixture.hpp"

namespace placement::testing {

// A Handle without a Scheduler, for calling a plugin directly. The fleet is a real one; the rest
// only records what the plugin does. Safe to call from any thread.
//
//   FakeHandle handle;
//   const auto first = handle.InsertWaiting(TestRequest(1).Named("first"), {"Pairs"});
//   CycleState state;
//   Pairs().Permit({TestRequest(1).Named("second"), Decision(), handle, state});
//   CHECK(first->allowed());
class FakeHandle final : public Handle {
 public:
  // Throws as a Fixture does. The extenders are those of the profile, in calling order.
  explicit FakeHandle(const ChangeBatch& changes = {}, const EngineOptions& options = {});

  // Adds a placement that waits for the plugins `pending`, in place of any other of its workload.
  // It stays in ListWaiting even after it is allowed or rejected.
  std::shared_ptr<FakeWaitingPlacement> InsertWaiting(const Request& request,
                                                      std::vector<std::string> pending,
                                                      Decision decision = {});
  // Returns whether the workload was listed.
  bool RemoveWaiting(const ObjectRef& workload);

  // Changes that are applied here reach the snapshot and the subscribers.
  [[nodiscard]] Fixture& fleet() { return fleet_; }
  [[nodiscard]] std::vector<Event> events() const { return events_.events(); }
  void AdvanceClock(Clock::Duration by) { clock_.Advance(by); }

  [[nodiscard]] Snapshot GetSnapshot() const override { return fleet_.GetSnapshot(); }
  // Runs the work in order, on the calling thread.
  void ParallelFor(std::size_t count, const std::function<void(std::size_t)>& work) const override;
  [[nodiscard]] Result<std::vector<Assessment>> AssessNodes(
      const Snapshot& snapshot, const Request& request, std::string_view cluster) const override;
  [[nodiscard]] FakeNominator& nominator() override { return nominator_; }
  [[nodiscard]] std::shared_ptr<WaitingPlacement> FindWaiting(
      const ObjectRef& workload) const override;
  [[nodiscard]] std::vector<std::shared_ptr<WaitingPlacement>> ListWaiting() const override;
  [[nodiscard]] std::span<const std::shared_ptr<const Extender>> extenders() const override {
    return extenders_;
  }
  [[nodiscard]] const Clock& clock() const override { return clock_; }
  [[nodiscard]] FakeClient* client() const override { return &client_; }
  void Record(const Event& event) const override { events_.Record(event); }
  void Subscribe(Cache::Listener listener) override;

 private:
  Fixture fleet_;
  std::vector<std::shared_ptr<const Extender>> extenders_;
  FakeClock clock_;
  FakeNominator nominator_;
  mutable FakeClient client_;
  mutable FakeEventRecorder events_;

  mutable std::mutex mutex_;
  std::vector<std::shared_ptr<WaitingPlacement>> waiting_;
  std::vector<std::shared_ptr<void>> subscriptions_;
};

}  // namespace placement::testing
