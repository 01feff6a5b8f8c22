#pragma once

#include "devices/gpu_waste.hpp"

namespace placement {

// GpuPacking's scores for one pod in a cluster whose GPUs are devices.
class GpuDeviceScores {
 public:
  // Nothing if the cluster has no such GPUs.
  [[nodiscard]] static std::optional<GpuDeviceScores> For(const NodeCycle& cycle,
                                                          const Deadline& deadline);

  // The raw score is the GpuWaste in millionths of a GPU, negated.
  void Score(const NodeCycle& cycle, const NodeBlock& nodes, const RowMask& rows,
             RowValues& scores) const;
  // The best node gets kMaxScore, and each doubling of the distance from it costs four points. So
  // small differences near the best still outweigh other scorers.
  static void Normalize(const ScoreRange& range, const RowMask& rows, RowValues& scores);

 private:
  explicit GpuDeviceScores(Cow<GpuCensus> census) : census_(std::move(census)), waste_(*census_) {}

  Cow<GpuCensus> census_;
  GpuWaste waste_;
  Cow<ByBlock<DeviceFits>> fits_;  // Empty for a pod that claims no device.
};

}  // namespace placement
