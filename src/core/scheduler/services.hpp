#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "placement/scheduler.hpp"
#include "src/core/framework/parallelizer.hpp"
#include "src/core/framework/pipeline.hpp"
#include "src/core/scheduler/waiting_room.hpp"

namespace placement {

// What the parts of a Scheduler share, which is also the Handle of its plugins.
class Services final : public Handle, public Nominator {
 public:
  // REQUIRES: options.clock is set.
  Services(SchedulerOptions given, Engine made);
  ~Services() = default;

  const SchedulerOptions options;
  const Engine engine;
  const Pipeline& pipeline;
  const Parallelizer& parallelizer;
  Cache cache;
  const std::shared_ptr<WaitingRoom> waiting;

  // See Cache::Impl::Transact.
  void Transact(std::span<const std::string> keys,
                const std::function<Fork(const Snapshot&)>& edit);
  // The same, for an edit in place.
  void Edit(std::span<const std::string> keys, const std::function<void(detail::FleetData&)>& edit);

  // The key of a workload that `claim` accepts, and whose displacement the host has yet to hear of.
  std::optional<std::string> TakeDisplaced(const std::function<bool(const std::string&)>& claim);

  // The time at which a lifetime that starts now ends.
  [[nodiscard]] Clock::Time In(Clock::Duration lifetime) const {
    return lifetime == SchedulerOptions::kNever ? Clock::Time::max() : clock().Now() + lifetime;
  }

  [[nodiscard]] Snapshot GetSnapshot() const override { return cache.GetSnapshot(); }
  void ParallelFor(std::size_t count, const std::function<void(std::size_t)>& work) const override;
  [[nodiscard]] Result<std::vector<Assessment>> AssessNodes(
      const Snapshot& snapshot, const Request& request, std::string_view cluster) const override;
  [[nodiscard]] Nominator& nominator() override { return *this; }
  [[nodiscard]] std::shared_ptr<WaitingPlacement> FindWaiting(
      const ObjectRef& workload) const override;
  [[nodiscard]] std::vector<std::shared_ptr<WaitingPlacement>> ListWaiting() const override;
  [[nodiscard]] std::span<const std::shared_ptr<const Extender>> extenders() const override;
  [[nodiscard]] const Clock& clock() const override { return *options.clock; }
  [[nodiscard]] HostClient* client() const override { return options.client.get(); }
  [[nodiscard]] const kube::Client* kube_client() const override {
    return options.kube_client.get();
  }
  void Record(const Event& event) const override;
  void Subscribe(Cache::Listener listener) override;

  Status Add(const Request& request, std::span<const NodeRef> nodes) override;
  Status Update(const Request& request) override;
  void Delete(const ObjectRef& workload) override;
  [[nodiscard]] std::vector<Request> NomineesOf(const NodeRef& node) const override;

 private:
  std::mutex displaced_mutex_;
  std::set<std::string> displaced_;
  std::mutex subscriptions_mutex_;
  std::vector<std::shared_ptr<void>> subscriptions_;
};

// Nominates the nodes of a decision that has victims, and clears the nominations of lower priority
// on the nodes that those leave.
void NominateDecision(const Pipeline& pipeline, detail::FleetData& fleet, const Request& request,
                      const Decision& decision);

// For a request that not even preemption places: its nomination holds room for nothing, unless its
// victims are still leaving.
void DropHopelessNomination(detail::FleetData& fleet, const Request& request);

}  // namespace placement
