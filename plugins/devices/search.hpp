#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <span>
#include <string>

#include "devices/demand.hpp"
#include "devices/node_devices.hpp"

namespace placement {

// Allocates a demand on one node, for one pod after another, and never revises an earlier pod's.
class DeviceSearch {
 public:
  enum class Outcome : std::uint8_t { kNoRoom, kFound, kGaveUp, kSelectorFailed };
  static constexpr int kMostSteps = 20'000;

  struct Pick {
    std::size_t offer = 0, request = 0, alternative = 0;
  };

  // All must outlive it. With `fullest_first`, a share goes to the device that has least left.
  DeviceSearch(const DeviceDemand& demand, NodeDevices& devices, const NodeBlock& nodes,
               std::size_t row, bool fullest_first);

  // Takes the next pod's devices. After the first pod, the claims that pods share are left out.
  Outcome Next();

  // These are about the last call of Next.
  [[nodiscard]] std::span<const Pick> picks() const { return {picks_.data(), picks_.size()}; }
  [[nodiscard]] std::int32_t score() const;
  [[nodiscard]] std::string DescribeFailure() const;  // REQUIRES: it gave kSelectorFailed.
  [[nodiscard]] DeviceAllocation::Entry EntryOf(const Pick& pick) const;

 private:
  // How an offer stands with an alternative, whatever is in use.
  enum class Fit : std::uint8_t { kNotSelected, kFailed, kUnfit, kFit };

  [[nodiscard]] Fit FitOf(std::size_t alternative, std::size_t offer) const {
    return fits_[alternative * count_ + offer];
  }
  [[nodiscard]] const DeviceAttribute* AttributeOf(std::size_t constraint,
                                                   std::size_t offer) const {
    return attributes_[constraint * count_ + offer];
  }
  [[nodiscard]] const DeviceRequest::Alternative& Wanted(std::size_t alternative) const {
    return *demand_.alternatives[alternative].wanted;
  }
  void Judge(std::size_t alternative);
  [[nodiscard]] bool IsNeeded(const DeviceDemand::Request& request) const;
  [[nodiscard]] bool IsOpen(std::size_t alternative, std::size_t offer) const;
  [[nodiscard]] bool HasEnough(std::size_t alternative) const;
  bool MeetsFailure(std::size_t alternative);

  bool Serve(std::size_t request);
  bool ServeAll(std::size_t request, std::size_t alternative);
  bool Choose(std::size_t request, std::size_t alternative, std::int64_t left, std::size_t from);
  bool TryTake(const Pick& pick);
  void UndoLast();
  [[nodiscard]] bool AreAlike(std::size_t a, std::size_t b) const;

  const DeviceDemand& demand_;
  NodeDevices& devices_;
  const NodeBlock& nodes_;
  std::size_t row_;
  bool fullest_first_;
  std::size_t count_;  // Of the offers.
  boost::container::small_vector<Fit, 32> fits_;
  boost::container::small_vector<const DeviceAttribute*, 16> attributes_;
  boost::container::small_vector<std::size_t, 16> order_;

  bool is_first_ = true;
  int steps_ = 0;
  Outcome outcome_ = Outcome::kNoRoom;
  Pick failure_;
  boost::container::small_vector<Pick, 8> picks_;
};

}  // namespace placement
