#pragma once

#include <array>
#include <vector>

#include "devices/gpu_census.hpp"

namespace placement {

// Foresees how much GPU a placement will leave unused, if the tasks to come are like those that
// run. Its result is in GPUs, and is the sum of four costs and a tie-break:
//
//   - Rests: what will stay free of a GPU that is partly taken.
//   - Stranding: the free GPUs that lack the cpu or memory which tasks ask for beside them.
//   - Breaking up: the unused GPUs that are too few for a task of several.
//   - Scarcity: the GPU that is taken of a model which other tasks insist on.
class GpuWaste {
 public:
  explicit GpuWaste(const GpuCensus& census);

  // What a node has free, in cores and gibibytes, or what a pod asks for.
  struct Others {
    float cpu = 0, memory = 0;
  };
  [[nodiscard]] float CostOf(const GpuCensus::Node& node, const DeviceFit& fit, Others free,
                             Others wanted) const;

 private:
  static constexpr std::int32_t kLevels = 100;  // Of what a GPU has left.
  static constexpr std::size_t kMostUnused = 32;

  // For each bucket, sums over the tasks whose ratio is in it or higher, as parts of all GPU taken.
  struct Above {
    Above(const RatioMix& mix, std::int64_t taken);
    [[nodiscard]] float Stranded(float gpus, float free) const;

    std::array<float, RatioMix::kBuckets> gpu, gpu_per_ratio;
  };

  void FindRests(const GpuCensus& census);
  void FindScarcity(const GpuCensus& census);
  [[nodiscard]] float Stranded(float gpus, Others free) const;

  std::array<float, kLevels + 1> rest_{};
  Above by_cpu_, by_memory_;
  std::array<float, kMostUnused + 1> broken_{};
  std::vector<float> scarcity_;  // By model.
};

}  // namespace placement
