#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "placement/scaler.hpp"
#include "src/core/cloud/arrivals.hpp"
#include "src/core/cloud/backoff.hpp"

namespace placement {

class Scaler::Impl {
 public:
  Impl(Cache& cache, ScalerOptions options)
      : cache_(cache), options_(std::move(options)), backoff_(options_) {}

  Result<RefreshReport> Refresh();
  ApplyReport Apply(std::span<const Decision> decisions, const ApplyOptions& options);
  ApplyReport AddNodes(const RightsizePlan& plan);
  RemovalReport RemoveNodes(const RightsizePlan& plan);
  std::optional<Clock::Time> BackoffUntil(std::string_view group) const;

 private:
  // A group that plans may name: a real one or, with info.machine_type, an offer to make one.
  struct Group {
    std::shared_ptr<NodeGroup> handle;
    NodeGroupInfo info;
    NodeGroupOptions options;
    scaling::Arrivals arrivals;
    std::string made_of;  // The machine type, if this scaler created it.
  };
  using Groups = std::map<std::string, Group, std::less<>>;

  // What one Refresh gathers.
  struct Round {
    Clock::Time now;
    std::shared_ptr<const PricingModel> pricing;
    Groups groups;
    RefreshReport report;

    void Warn(std::string_view about, const Status& status);
    // Says nothing of success, or of an operation that the provider lacks.
    void WarnIfFailed(std::string_view about, const Status& status);
  };

  // In refresh.cpp.
  Status Describe(Group& group, Round& round) const;
  void ReadGroup(const std::shared_ptr<NodeGroup>& handle, Round& round);
  void GiveUp(Group& group, const scaling::Losses& losses, Round& round);
  void OfferMachineTypes(Round& round) const;
  void Offer(const std::string& machine_type, Round& round) const;

  // In scaler.cpp.
  [[nodiscard]] std::string CurrentName(const std::string& planned) const;
  ApplyReport GrowAll(const std::map<std::string, std::int32_t>& targets,
                      const ApplyOptions& options);
  Status Grow(std::int32_t target, const ApplyOptions& options, GroupOrder& order);
  Result<Group*> CreateGroup(Group& offer);
  Status Fail(Group& group, const Status& status);
  Status Publish();
  void Record(const std::string& group, Event::Type type, const std::string& reason,
              std::string message) const;

  // In rightsizing.cpp.
  Result<std::vector<std::string>> StillRunning(const RightsizePlan& plan,
                                                const std::string& group) const;
  Status Shrink(Group& group, const std::vector<std::string>& nodes);

  Cache& cache_;
  const ScalerOptions options_;

  mutable std::mutex mutex_;
  Groups groups_;
  ScalingInfo scaling_;
  std::set<std::string> published_;  // The groups that the cache has.
  scaling::Backoff backoff_;
};

}  // namespace placement
